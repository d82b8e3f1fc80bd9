import os
import subprocess
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from PIL import Image

import implicit_bias as ib
from implicit_bias.cli.analyze import analyze
from implicit_bias.cli.options import yaml
from implicit_bias.plots import fonts
from implicit_bias.plots.axes import power_of_ten
from implicit_bias.plots.curves import save_curves

pytestmark = pytest.mark.filterwarnings("error:Glyph")

X, STEPS = [[1, 2], [1, -1]], np.array([1, 10, 100, 1000])


def table(scale=1.0, **keywords):
    """Its norm is `scale` times log₁₀(10 t)."""
    w = scale * np.outer(np.log10(10 * STEPS), [0.8, 0.6])
    return ib.curves(ib.Run.from_iterates(STEPS, w), ib.predict(X), X, **keywords)


def legend_of(figure):
    (legend,) = figure.legends
    return dict(zip((text.get_text() for text in legend.texts), legend.legend_handles, strict=True))


def test_named_runs_share_the_panels_and_seeds_give_a_band():
    figure = ib.plot({"one": table(), "many": [table(2), table(3), table(7)]}, panels="norm")
    (ax,) = figure.axes
    one, many = ax.lines
    np.testing.assert_allclose([one.get_ydata(), many.get_ydata()], np.outer([1, 3], [1, 2, 3, 4]))
    band = ax.collections[-1]
    x, y = band.get_paths()[0].vertices.T
    assert [y[x == 3].min(), y[x == 3].max()] == pytest.approx([8, 28])
    assert [each.get_color() for each in legend_of(figure).values()] == [
        line.get_color() for line in ax.lines
    ]


def test_a_run_keeps_its_colour_whatever_is_beside_it():
    def colours(*names):
        lines = legend_of(ib.plot(dict.fromkeys(names, table()), panels="loss"))
        return {name: to_rgb(lines[name].get_color()) for name in names}

    every = colours("GD", "Adam", "run 1", "run 2", "mine")
    assert colours("mine", "run 2").items() <= every.items()
    assert colours("Adam").items() <= every.items()
    assert len(set(every.values())) == 5


def test_a_colour_may_come_from_a_colour_map():
    figure = ib.plot({"a": table()}, colours={"a": np.array([1.0, 0, 0, 1])})
    assert to_hex(figure.axes[0].lines[0].get_color()) == "#ff0000"


def test_a_long_title_stays_within_a_narrow_figure():
    title = "Gradient descent, momentum and $x^$ on the data of the second experiment, to 1e6 steps"
    figure = ib.plot(table(), title=title, width=3.25)
    figure.draw_without_rendering()
    (text,) = figure.texts
    assert text.get_text().split() == title.split()
    assert text.get_window_extent().width < figure.bbox.width


def test_the_style_holds_when_the_figure_is_saved_later(tmp_path):
    runs = {"a": table(), "b": table(2)}
    figure = ib.plot(runs, width=3.25, font_size=7, colours={"b": "teal"}, panels=["loss", "norm"])
    with matplotlib.rc_context({"pdf.fonttype": 3, "savefig.dpi": 50}):
        figure.savefig(tmp_path / "a.png")
        figure.savefig(tmp_path / "a.pdf")
    assert Image.open(tmp_path / "a.png").width == 3.25 * 200
    assert b"/Type3" not in (tmp_path / "a.pdf").read_bytes()
    assert [ax.get_ylabel()[:4] for ax in figure.axes] == ["loss", "norm"]
    assert figure.axes[0].yaxis.label.get_fontsize() == 7
    assert to_hex(figure.axes[0].lines[1].get_color()) == "#008080"


@pytest.mark.parametrize("width", [2.5, "neurips", "slides"])
def test_nothing_is_cut_off_at_any_width(width):
    runs = {f"an optimizer, number {i}": table(1 + i, which="all") for i in range(4)}
    figure = ib.plot(runs, width=width, title="A title")
    figure.draw_without_rendering()
    drawn, page = figure.get_tightbbox(), figure.bbox_inches.padded(0.01)
    assert page.contains(*drawn.p0) and page.contains(*drawn.p1)
    assert min(min(ax.bbox.size) for ax in figure.axes) > 0.8 * figure.dpi


def test_every_format_is_the_same_in_another_process_and_environment(tmp_path):
    """Jupyter's backend is not installed here, and nothing can be written under a file."""
    table().to_pickle(tmp_path / "table")
    code = (
        "import os, pandas, implicit_bias as ib; backend = os.environ['MPLBACKEND'];"
        "ib.plot(pandas.read_pickle('table'), save='there', formats=['pdf', 'png', 'svg']);"
        "assert os.environ['MPLBACKEND'] == backend"
    )
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(("XDG", "MPL"))
    }
    backend, home = "module://matplotlib_inline.backend_inline", str(tmp_path / "table" / "home")
    environment = kept | {"MPLBACKEND": backend, "HOME": home}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)
    ib.plot(table(), save=tmp_path / "here", formats=["pdf", "png", "svg"])
    for suffix in ("pdf", "png", "svg"):
        here, there = (tmp_path / f"{name}.{suffix}" for name in ("here", "there"))
        assert here.read_bytes() == there.read_bytes()


def test_names_and_titles_stay_text(tmp_path):
    names = [r"$\nonsense{$", "_hidden", "0.1"]
    figure = ib.plot(dict.fromkeys(names, table()), title=names[0], save=tmp_path / "a.png")
    assert list(legend_of(figure)) == names
    assert save_curves(table(), tmp_path, names[0], {"panels": "norm", "formats": "svg"}) == [
        tmp_path / "norm.svg",
        tmp_path / "norm.csv",
    ]


def test_a_font_that_was_just_installed_serves_its_script(tmp_path, monkeypatch):
    letter, pen = "\U00011005", TTGlyphPen(None)  # Brahmi, which few machines have.
    pen.moveTo((0, 0)), pen.lineTo((400, 700)), pen.lineTo((800, 0)), pen.closePath()
    font, glyph = FontBuilder(1000), pen.glyph()
    font.setupGlyphOrder([".notdef", "a"])
    font.setupCharacterMap({ord(letter): "a"})
    font.setupGlyf({".notdef": glyph, "a": glyph})
    font.setupHorizontalMetrics({".notdef": (800, 0), "a": (800, 0)})
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Triangle", "styleName": "Regular", "psName": "Triangle"})
    font.setupOS2()
    font.setupPost()
    font.save(tmp_path / "triangle.ttf")
    monkeypatch.setattr(fonts, "findSystemFonts", lambda: [str(tmp_path / "triangle.ttf")])
    ours = [each for each in fontManager.ttflist if matplotlib.get_data_path() in each.fname]
    monkeypatch.setattr(fontManager, "ttflist", ours)
    ib.plot({letter: table()}, title=f"x {letter}", panels="norm", save=tmp_path / "a")
    assert b"Triangle" in (tmp_path / "a.pdf").read_bytes()


def test_your_own_axes_keep_their_style_and_get_the_symbols():
    axes = Figure(figsize=(4, 9)).subplots(4)
    ib.plot({"a": table()}, axes, colours=["red"]).draw_without_rendering()
    assert axes[0].yaxis.label.get_fontfamily()[0] == "sans-serif"
    assert to_hex(axes[0].lines[0].get_color()) == "#ff0000"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"panels": ["speed"]}, "panels: unknown name 'speed'"),
        ({"panels": ["curvature"]}, "no curve 'curvature'"),
        ({"colours": ["red", "blurple"]}, "unknown colour 'blurple'"),
        ({"colours": {"a": "blurple"}}, "unknown colour 'blurple'"),
        ({"colours": "blurple"}, "no palette 'blurple'"),
        ({"formats": ["docx"]}, "formats: unknown name 'docx'"),
        ({"save": "a.docx"}, "save: unknown name 'docx'"),
        ({"width": "poster"}, "width: unknown name 'poster'"),
        ({"width": 600}, "width: should be from 2 to 30 inches"),
        ({"font": "No Such Sans"}, "font: unknown name 'No Such Sans'"),
        ({"height": 3}, "height: unknown key"),
        ({"curves": {}}, "no run"),
        ({"curves": {"a": pd.DataFrame({"curve": [1]})}}, "the run 'a'"),
        ({"curves": {"a": [table(), table().query("log10_t > 0")]}}, "seeds of 'a'"),
        ({"curves": {"a": table(which="norm"), "b": table(which="loss")}}, "no curve in common"),
    ],
)
def test_bad_input_is_refused_by_name(arguments, message):
    with pytest.raises(ValueError, match=message):
        ib.plot(**{"curves": {"a": table()}} | arguments)


def test_a_long_exponent_is_a_power_itself():
    labels = [power_of_ten(exponent) for exponent in (1e5, -1e4, 3e4)]
    assert labels == ["$10^{10^5}$", "$10^{-10^4}$", r"$10^{3\cdot10^4}$"]


def test_the_command_takes_a_style(tmp_path):
    (tmp_path / "rows.csv").write_text("a,b,label\n1,2.5,1\n-1,0.5,0\n")
    style = "{panels: [error], formats: svg}"
    analyze(tmp_path / "rows.csv", tmp_path / "out", yaml(style), log10_t=1)
    drawn = [path.name for path in (tmp_path / "out").iterdir() if path.suffix in (".svg", ".png")]
    assert drawn == ["error.svg"]
    with pytest.raises(ValueError, match="--style width: unknown name 'poster'"):
        analyze(tmp_path / "rows.csv", tmp_path / "out", {"width": "poster"})
