"""Make the docs' pictures, with a palette that keeps them small: `make pictures`."""

import json
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageSequence

HERE = Path(__file__).resolve().parent
GROUPS = ["verdicts", "loss", "limit", "genericity", "energy", "residual", "rates", "examples"]
SOURCES = {
    "comparison": "comparison",
    "figure3": "figure3",
    "figure3-continued": "figure3-continued",
    "models-deep-linear": "models/deep-linear",
    "models-passage": "models/passage",
    "models-two-layer": "models/two-layer",
    "optimizers": "optimizers/margins",
    "ray": "iris-3/ray",
    "reach": "breast-cancer/reach",
} | {f"claims-{group}": f"claims/{group}" for group in GROUPS}
FROM_THE_NOTEBOOK = ["runs", "boundary"]
AFTER_THE_NOTEBOOK = """
figure.savefig("runs.png")
boundary.savefig("boundary.png", dpi=150)
ib.plot_boundary(run, X, y, save="boundary.gif")
"""


def small(picture: Image.Image, colours: int = 256) -> Image.Image:
    method = Image.Quantize.MAXCOVERAGE  # Without k-means, it tints the grey areas.
    return picture.convert("RGB").quantize(colours, method, kmeans=1, dither=Image.Dither.NONE)


def from_the_notebook() -> None:
    cells = json.loads((HERE.parent / "example.ipynb").read_bytes())["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    with TemporaryDirectory() as folder, chdir(folder):
        exec("\n".join([*code, AFTER_THE_NOTEBOOK]), {})
        for name in FROM_THE_NOTEBOOK:
            small(Image.open(f"{name}.png")).save(HERE / f"{name}.png", optimize=True)
        # With one palette, a frame stores only the pixels that changed.
        frames = ImageSequence.all_frames(Image.open("boundary.gif"), lambda f: f.convert("RGB"))
    palette = small(frames[-1], 127)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    durations = [each.info["duration"] for each in frames]
    first.save(HERE / "boundary.gif", save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    for name, source in SOURCES.items():
        small(Image.open(f"figures/{source}.png")).save(HERE / f"{name}.png", optimize=True)
    from_the_notebook()
