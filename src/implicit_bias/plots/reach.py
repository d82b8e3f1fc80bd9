"""What a million steps show of the direction, beside what the whole run shows."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from implicit_bias.plots.axes import shade_steps, time_axis
from implicit_bias.plots.style import new_figure

USUAL_REACH = 6  # log₁₀ t


def reach_figure(direction: pd.DataFrame) -> Figure:
    figure = new_figure(2.2)
    near, far = figure.subplots(1, 2, sharey=True, width_ratios=[1, 2.2])
    degrees = np.degrees(2 * np.arcsin(np.minimum(direction["value"] / 2, 1)))
    for ax, horizon, ticks in [(near, USUAL_REACH, 3), (far, direction["log10_t"].max(), 8)]:
        shade_steps(ax, USUAL_REACH)
        ax.plot(direction["log10_t"], degrees)
        time_axis(ax, horizon, ticks)
    near.set(title="the first million steps", ylabel="angle between 𝑤(𝑡) and ŵ")
    near.set_ylim(0, 1.1 * degrees.max())
    near.yaxis.set_major_formatter("{x:g}°")
    far.set_title("the whole run")
    return figure
