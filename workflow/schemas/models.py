"""The three experiments of `snakemake models`: a dataset each, with runs and a control."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from implicit_bias.spec.datasets import Dataset
from implicit_bias.spec.descent import Descent
from implicit_bias.spec.models import ModelChoice, name_and_arguments
from implicit_bias.spec.types import FARTHEST, Horizon, Name, Section
from workflow.schemas.merging import without_nulls

# The models that an experiment's claim can be stated for. That of two-layer takes any.
_SUITED = {"passage": ["diagonal"], "deep-linear": ["deep_linear", "diagonal"]}


class ModelRun(Descent):
    model: ModelChoice
    title: str | None = None


class ModelExperiment(Section):
    dataset: Dataset
    log10_t: Horizon = FARTHEST
    runs: Annotated[dict[Name, ModelRun], BeforeValidator(without_nulls)]

    def settings(self, run: str) -> dict[str, Any]:
        return self.runs[run].settings() | {"log10_t": self.runs[run].log10_t or self.log10_t}

    @model_validator(mode="after")
    def _has_a_control(self) -> Self:
        if "control" not in self.runs or len(self.runs) < 2:
            raise ValueError("runs must have one named control, and at least one other")
        return self


def _suited(experiments: dict[str, ModelExperiment]) -> dict[str, ModelExperiment]:
    for key, names in _SUITED.items():
        for label, run in experiments[key].runs.items():
            if name_and_arguments(run.model)[0] not in names:
                raise ValueError(f"{key}.runs.{label}: the model must be {' or '.join(names)}")
    return experiments


ModelExperiments = Annotated[
    dict[Literal["passage", "deep-linear", "two-layer"], ModelExperiment], AfterValidator(_suited)
]
