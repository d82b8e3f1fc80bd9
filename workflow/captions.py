"""A run's settings in words, for the report's captions."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from implicit_bias.spec.descent import Descent, Method


def literal(text: Any) -> str:
    """A user's text, with nothing in it that reStructuredText would take for markup."""
    return re.sub(r"(\W|_)", r"\\\1", " ".join(str(text).split())).replace("\\ ", " ")


def in_words(method: Method, seeds: int = 1, step_scale: float = 1) -> str:
    step = "the default step size" if method.step_size is None else f"η = {method.step_size:.4g}"
    parts = [
        f"{method.loss} loss",
        f"model {model}" if (model := getattr(method, "model", None)) else "",
        step if step_scale == 1 else f"{step_scale:g} times {step}",
        f"γ = {method.gamma:g}" if method.gamma else "",
        f"batches of {method.batch_size}" if method.batch_size else "",
        f"schedule {method.schedule}" if method.schedule_name != "constant" else "",
        *(f"{name} = {value}" for name, value in (method.options or {}).items()),
        "a start other than 0" if getattr(method, "w0", None) else "",
        f"{seeds} seeds" if seeds > 1 else "",
    ]
    return literal(f"{method.optimizer} ({', '.join(filter(None, parts))})")


@dataclass
class Described:
    """A stored run. Only a report opens it, so it states the defaults that the run filled in."""

    path: str
    seeds: int = 1

    @cached_property
    def descent(self) -> Descent | None:
        from implicit_bias.descent.run import Run  # Planning a build needs no NumPy.

        if not Path(self.path).is_file():
            return None
        run = Run.load(self.path)
        return Descent.recorded(run.settings | {"log10_t": run.log10_t.max()})

    def __str__(self) -> str:
        if self.descent is None:
            return f"the run of {literal(self.path)}, which has been deleted"
        return (
            rf"{in_words(self.descent, self.seeds)} to 10\ :sup:`{self.descent.log10_t:,g}` steps"
        )
