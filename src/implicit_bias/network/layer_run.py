"""What `descend_layer` returns. Opening a stored one needs NumPy alone."""

from dataclasses import dataclass

import numpy as np

from implicit_bias.storage import Stored


@dataclass(frozen=True, eq=False, repr=False)
class LayerRun(Stored):
    t: np.ndarray  # Steps, evenly spaced in log t.
    w: np.ndarray  # The trained layer's matrix after each of them.
    rows: np.ndarray  # The induced linear problem, folded: ∂(y f)/∂w per sample, at the end.
    last_switch: int  # No unit went on or off for any sample after this step.
