"""Named runs that are drawn on the same panels."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from implicit_bias.spec.descent import Descent
from implicit_bias.spec.style import Style
from implicit_bias.spec.types import Count, Name, Section


class ComparedRun(Descent):
    dataset: Name | None = None  # In place of the comparison's.
    seeds: Count = 1  # Counted from `seed`.


def _labels_as_text(runs: Any) -> Any:
    """YAML reads the label 0.1 as a number, and a run without settings as null."""
    return {str(k): run or {} for k, run in runs.items()} if isinstance(runs, dict) else runs


class Comparison(Section):
    dataset: Name | None = None
    title: str | None = None
    descent: Descent = Field(default_factory=Descent.of)  # What its runs share.
    style: Style = Field(default_factory=Style)  # Over the config's.
    runs: Annotated[dict[str, ComparedRun], BeforeValidator(_labels_as_text), Field(min_length=1)]
