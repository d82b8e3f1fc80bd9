"""The networks behind Figure 2, Table 1 and Corollary 8."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from implicit_bias.spec.network import Recipe, checked_depth
from implicit_bias.spec.types import Count, Number, Section, Seed, Whole


class _Training(Recipe):
    epochs: Count
    train_images: Count | None = None


class Network(_Training):
    train_images: Annotated[Count, Field(lt=1797)]


class Cifar10(_Training):
    data: Path | None = None
    validation_images: Count | None = None
    depth: Annotated[Count, AfterValidator(checked_depth)]

    def settings(self) -> dict[str, Any]:
        """With a local copy's files as paths, which the cache knows by content."""
        settings = self.model_dump(exclude={"data"})
        if self.data is None:
            return settings
        data = self.data.expanduser()
        inside = [*data.glob("*_batch*.bin"), *data.glob("cifar-10-batches-bin/*_batch*.bin")]
        return settings | {"data": data, "contents": sorted(inside)}


class ReluLayer(Section):
    rows: Annotated[list[Annotated[list[Number], Field(min_length=1)]], Field(min_length=2)]
    labels: list[Whole] | list[str]
    hidden: Annotated[list[Count], Field(min_length=1)]
    layer: Annotated[Whole, Field(ge=0)]
    steps: Annotated[Count, Field(le=10**9)]
    seed: Seed = 0

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if len({len(row) for row in self.rows}) > 1 or len(self.labels) != len(self.rows):
            raise ValueError("rows must all have the same length, and a label each")
        if len(set(self.labels)) != 2:
            raise ValueError("labels must be of two classes")
        if self.layer > len(self.hidden):
            raise ValueError(f"layer must be from 0 to {len(self.hidden)}")
        return self
