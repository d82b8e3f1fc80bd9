"""What `descend` returns. Opening a stored run needs no JAX."""

from dataclasses import dataclass

import numpy as np

from implicit_bias.storage import Stored


@dataclass(frozen=True, eq=False, repr=False)
class Run(Stored):
    log10_t: np.ndarray
    w: np.ndarray  # w[i] is the iterate after 10^log10_t[i] steps, to the nearest step.
    handover: int | None  # The last exact step, or None if no time lies beyond the exact steps.
    error: float  # An estimate of the largest relative error in w; 0 if every step was taken.
    digest: str | None = None  # That of the objective that was descended, if it is known.

    def __repr__(self) -> str:
        shown = {"loss", "optimizer", "step_size", "momentum", "options", "schedule", "batch_size"}
        settings = ", ".join(
            f"{name}={value:.6g}" if isinstance(value, float) else f"{name}={value!r}"
            for name, value in self.settings.items()
            if name in shown and value and value != "constant"
        )
        method = "every step taken"
        if self.handover is not None:
            method = f"{self.handover:,} exact steps, then log time; error about {self.error:.0e}"
        last = self.log10_t.argmax()
        w = np.array2string(self.w[last], precision=6, threshold=12, prefix="  last w = ")
        return (
            f"Run({settings})\n"
            f"  {len(self.w)} saved up to t = 10^{self.log10_t[last]:.7g}; {method}\n"
            f"  last w = {w}"
        )
