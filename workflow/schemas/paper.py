"""The runs behind Figures 1, 3 and 4."""

from typing import Annotated

from pydantic import Field

from implicit_bias.spec.descent import Method
from implicit_bias.spec.types import Count, Name, Positive, Section


class PaperRun(Method):
    step_scale: Positive = 1  # Multiplies the step size.
    seeds: Count = 1


class PaperFigure(Section):
    dataset: Name
    length: Annotated[Count, Field(ge=10)]  # In epochs; with the full batch an epoch is a step.
    runs: Annotated[dict[Name, PaperRun], Field(min_length=1)]
