import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from PIL import Image

import implicit_bias as ib
from implicit_bias.plots import boundary

pytestmark = pytest.mark.filterwarnings("error:Glyph")


def edges(figure):
    """The points of each boundary that was drawn: the limit's first, then by time."""
    lines = [each for each in figure.axes[0].collections if isinstance(each, ContourSet)]
    return [each.get_paths()[0].vertices for each in lines if not each.filled]


def test_the_lines_are_the_iterates_and_the_limit_with_an_intercept():
    """The first four rows are the support, and the line midway between them is a = 1."""
    X = pd.DataFrame({"$a": [0, 0, 2, 2, 5], "one": 1, "b": [1, -1, 1, -1, 0]})
    y, w = ["no", "no", "yes", "yes", "yes"], np.array([[1, -1, 1], [4, -5, 1]])
    figure = ib.plot_boundary(ib.Run.from_iterates([1, 100], w), X, y)
    figure.draw_without_rendering()
    limit, *drawn = edges(figure)
    np.testing.assert_allclose(limit[:, 0], 1)
    for points, (a, constant, b) in zip(drawn, w, strict=True):
        np.testing.assert_allclose(points @ [a, b], -constant)
    (rings,) = figure.axes[0].lines
    np.testing.assert_array_equal(rings.get_xydata(), X[["$a", "b"]][:4])
    assert (figure.axes[0].get_xlabel(), figure.axes[0].get_ylabel()) == ("$a", "b")


def test_under_softmax_the_two_best_scores_tie_on_every_edge():
    X = np.array([[2, 0], [-1, 2], [-1, -2]])
    drawn = edges(ib.plot_boundary(ib.Run.from_iterates([1], [X]), X, [0, 1, 2]))[-2:]
    _, second, best = np.sort(np.vstack(drawn) @ X.T).T
    assert np.quantile(best - second, 0.98) < 1e-9  # All but the cell where three classes meet.


def test_overlapping_data_has_its_fit_as_the_limit():
    """Two rows to one give w₁ = log 2, and three to one w₂ = log 3."""
    X = [[1, 0], [1, 0], [-1, 0], [0, 1], [0, 1], [0, 1], [0, -1]]
    limit = edges(ib.plot_boundary(ib.descend(X, log10_t=1), X))[0]
    np.testing.assert_allclose(limit @ np.log([2, 3]), 0, atol=1e-9)


def test_the_animation_has_a_frame_for_each_time(tmp_path, monkeypatch):
    monkeypatch.setattr(boundary, "_FRAMES", 3)
    X = [[1, 2], [1, -1]]
    ib.plot_boundary(ib.descend(X, log10_t=4), X, save=tmp_path / "turn.gif")
    assert Image.open(tmp_path / "turn.gif").n_frames == 3


def test_other_data_is_refused():
    X = np.eye(3)
    with pytest.raises(ValueError, match=r"two features.*X has 3"):
        ib.plot_boundary(ib.descend(X, log10_t=1), X)
    with pytest.raises(ValueError, match="other data"):
        ib.plot_boundary(ib.descend(X[:2, :2], log10_t=1), 2 * X[:2, :2])


def test_the_notebook_goes_from_a_data_frame_to_a_figure(tmp_path, monkeypatch):
    notebook = json.loads((Path(__file__).parents[2] / "docs/example.ipynb").read_bytes())
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), namespace)
    labels = [text.get_text() for text in namespace["figure"].legends[0].texts]
    assert labels[:4] == ["GD", "momentum", "SGD", "clipped"]
    assert (tmp_path / "comparison.pdf").read_bytes().startswith(b"%PDF")


def test_your_own_axes_take_the_colours():
    X, ax = [[1, 2], [-1, 1]], Figure().subplots()
    ib.plot_boundary(ib.descend(X, [0, 1], log10_t=1), X, [0, 1], ax=ax, colours=["red", "blue"])
    assert ax.collections[0].get_facecolors().tolist() == [[1, 0, 0, 1], [0, 0, 1, 1]]


def test_the_points_grow_with_the_type():
    X = [[1, 2], [-1, 1]]
    run = ib.descend(X, [0, 1], log10_t=1)
    small, large = (
        ib.plot_boundary(run, X, [0, 1], font_size=size).axes[0].collections[0].get_sizes()
        for size in (8, 16)
    )
    assert large == pytest.approx(4 * small)  # Areas.
