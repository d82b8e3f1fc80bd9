"""The experiments of `snakemake optimizers`: a dataset each, with runs and what they claim."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from implicit_bias.spec.datasets import Dataset
from implicit_bias.spec.descent import STEPPED, Descent
from implicit_bias.spec.types import Horizon, Name, Section, one_of
from workflow.schemas.merging import without_nulls

Norm = Literal["l2", "linf", "l1", "spectral"]


class Claims(Section):
    maximises: Norm | None = None
    misses: list[Norm] = Field(default_factory=list)
    same_limit_as: Name | None = None
    differs_from: Name | None = None
    sooner_than: Name | None = None
    outlives_underflow: bool = False


class Entry(Descent):
    title: str | None = None
    claims: Claims = Field(default_factory=Claims)


class Experiment(Section):
    dataset: Annotated[
        Annotated[Name, Tag("by name")] | Annotated[Dataset, Tag("in place")],
        Discriminator(lambda given: "in place" if isinstance(given, dict) else "by name"),
    ]
    log10_t: Horizon = STEPPED
    runs: Annotated[dict[Name, Entry], Field(min_length=1), BeforeValidator(without_nulls)]

    def settings(self, run: str) -> dict[str, Any]:
        settings = self.runs[run].settings()
        return settings | {"log10_t": settings["log10_t"] or self.log10_t}

    @model_validator(mode="after")
    def _claims_name_runs(self) -> Self:
        for name, run in self.runs.items():
            for key in ("same_limit_as", "differs_from", "sooner_than"):
                other = getattr(run.claims, key) or name
                one_of(other, list(self.runs), f"runs.{name}.claims.{key}")
        return self


Experiments = Annotated[dict[Name, Experiment], Field(min_length=1), BeforeValidator(without_nulls)]
