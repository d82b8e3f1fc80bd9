"""What `descend` returns. Opening a stored run needs no JAX."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from implicit_bias.descent.structure import rebuilt
from implicit_bias.problem.fold import finite_array
from implicit_bias.spec.descent import Descent
from implicit_bias.storage import Stored


@dataclass(frozen=True, eq=False, repr=False)
class Run(Stored):
    log10_t: np.ndarray
    w: np.ndarray  # w[i] is the iterate after 10^log10_t[i] steps, to the nearest step.
    handover: int | None  # The last exact step, or None if no time lies beyond the exact steps.
    error: float  # An estimate of the largest relative error in w; 0 if every step was taken.
    digest: str | None = None  # That of the objective that was descended, if it is known.
    # The model as it was given, and its map from w to θ. Files hold no code, so not these either.
    model: Any = field(default=None, kw_only=True, metadata={"stored": False})
    unravel: Callable | None = field(default=None, kw_only=True, metadata={"stored": False})

    def theta(self, index: int = -1) -> Any:
        """`w[index]` in the structure of the model's own parameters."""
        w, structure = self.w[index], self.settings.get("structure")
        if self.unravel:
            return self.unravel(w)
        return rebuilt(structure, w)[0] if structure else w

    def with_model(self, model: Any) -> "Run":
        """A stored run of your own model, with that model again, for `curves` and the plots."""
        return replace(self, model=model)

    @classmethod
    def from_iterates(cls, steps: ArrayLike, w: ArrayLike, **settings: Any) -> "Run":
        """The run of any trainer, whose weights were `w[i]` after `steps[i]` steps.

        Step 0, if it is there, is kept as the start. The settings are those of `descend`. Given
        an `optimizer` or a `step_size` on the summed loss, `curves` states the theory for them.
        """
        steps, w = finite_array(steps, "steps"), finite_array(w, "w")
        if steps.ndim != 1 or (steps < 0).any() or (steps % 1).any() or not steps.any():
            raise ValueError("steps must be a list of whole numbers from 0 up, not all of them 0")
        if w.ndim not in (2, 3) or len(w) != len(steps) or not w.size:
            raise ValueError(
                f"w must have the shape ({len(steps)}, features) or ({len(steps)}, classes, "
                f"features), with an iterate for each of the steps, not {w.shape}"
            )
        if w.ndim == 3 and w.shape[1] == 1:  # The weights of a layer with one output.
            w = w[:, 0]
        if not steps.all():
            settings = {"w0": w[steps.argmin()].tolist()} | settings
        recorded = Descent.of(**settings).settings()
        if not settings.keys() & {"optimizer", "step_size"}:
            recorded["optimizer"] = "another trainer"
        return cls(np.log10(steps[steps > 0]), w[steps > 0], None, 0.0, settings=recorded)

    def __repr__(self) -> str:
        shown = {"loss", "optimizer", "step_size", "momentum", "options", "schedule", "batch_size"}
        shown |= {"model"}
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
