"""The runs behind Figures 1, 3 and 4."""

import math
from typing import Annotated, Any

from pydantic import Field

from implicit_bias.spec.descent import Method
from implicit_bias.spec.types import Count, Horizon, Name, Number, Positive, Section


class PaperRun(Method):
    step_scale: Positive = 1  # Multiplies the step size.
    seeds: Count = 1


class PaperFigure(Section):
    dataset: Name
    length: Annotated[Count, Field(ge=10)]  # In epochs; with the full batch an epoch is a step.
    runs: Annotated[dict[Name, PaperRun], Field(min_length=1)]


class Continued(Section):
    """Figure 3, continued."""

    dataset: Name
    published: Count  # The steps that the paper shows.
    eps: Annotated[list[Annotated[Number, Field(ge=0)]], Field(min_length=1)]
    log10_t: Annotated[Horizon, Field(ge=20)]

    @property
    def runs(self) -> dict[str, dict[str, Any]]:
        """Adam with ε = 0 takes every step, so it ends at twice the paper's length."""
        runs: dict[str, dict[str, Any]] = {"gd": {"log10_t": self.log10_t}}
        for eps in self.eps:
            end = self.log10_t if eps else math.log10(2 * self.published)
            runs[f"adam-{eps:g}"] = {"optimizer": "adam", "options": {"eps": eps}, "log10_t": end}
        return runs
