"""Copy the docs' pictures from figures/, with a palette that keeps them small: `make pictures`."""

from pathlib import Path

from PIL import Image

HERE = Path(__file__).parent
GROUPS = ["verdicts", "loss", "limit", "genericity", "energy", "residual", "rates", "examples"]
SOURCES = {
    "comparison": "comparison",
    "figure3": "figure3",
    "models-deep-linear": "models/deep-linear",
    "models-passage": "models/passage",
    "models-two-layer": "models/two-layer",
    "optimizers": "optimizers/margins",
    "reach": "breast-cancer/reach",
} | {f"claims-{group}": f"claims/{group}" for group in GROUPS}

if __name__ == "__main__":
    for name, source in SOURCES.items():
        picture = Image.open(f"figures/{source}.png").convert("RGB")
        small = picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        small.save(HERE / f"{name}.png", optimize=True)
