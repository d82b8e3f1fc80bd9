from itertools import product

import numpy as np
import pandas as pd
import pytest

from implicit_bias.measure.sweep_table import DRAWN, by_step_size, over_time
from implicit_bias.plots.style import journal_style
from implicit_bias.plots.sweep import step_size_figure, time_figure


def table_of(optimizers, steps, diverges_from):
    rows = product(["logistic"], optimizers, [0, 1], steps, [0.0, 1.0, 2.0])
    table = pd.DataFrame(rows, columns=["loss", "optimizer", "seed", "step_size", "log10_t"])
    diverged = table["step_size"] >= diverges_from
    table["status"] = np.where(diverged, "diverged", "finished")
    value = (table["step_size"] * (1 + table["seed"] + table["log10_t"])).mask(diverged)
    table = table.assign(**dict.fromkeys(DRAWN, value))
    return table[~diverged | (table["log10_t"] == 2)]


@pytest.mark.parametrize(
    ("optimizers", "steps", "diverges_from"),
    [
        ([f"optimizer-{i}" for i in range(7)], np.geomspace(1e-6, 10, 100), 1),
        (["gd"], [0.5], np.inf),
        (["gd"], [2, 3], 0),
    ],
)
def test_panels_keep_their_size_and_the_legend_fits(optimizers, steps, diverges_from):
    table = table_of(optimizers, steps, diverges_from)
    for bands, draw in [(by_step_size, step_size_figure), (over_time, time_figure)]:
        with journal_style():
            figure = draw(bands(table, "step_size"), "step_size", "title")
            figure.draw_without_rendering()
        assert min(min(ax.bbox.size) for ax in figure.axes) > 0.8 * figure.dpi
        (legend,) = figure.legends
        assert legend.get_window_extent().width <= figure.bbox.width


def test_the_line_is_the_median_and_crosses_mark_what_diverged():
    bands = by_step_size(table_of(["gd"], [1, 10, 100], 50), "step_size")
    figure = step_size_figure(bands, "step_size", "title")
    assert [text.get_text() for text in figure.legends[0].texts] == ["gd", "diverged"]
    line, crosses = figure.axes[0].lines
    np.testing.assert_allclose(10 ** line.get_ydata(), [3.5, 35, np.nan])
    assert list(10 ** crosses.get_xdata()) == [100]
