"""How thoroughly the claims are checked."""

from typing import Annotated, Any

from pydantic import Field

from implicit_bias.spec.catalogue import LossName
from implicit_bias.spec.descent import Descent
from implicit_bias.spec.types import Count, Section, Seed


class Claims(Section):
    losses: list[LossName]
    steps: Annotated[Count, Field(ge=2)]
    random_datasets: Annotated[Count, Field(le=10**5)]
    seed: Seed

    def descents(self, own: Descent) -> list[dict[str, Any]]:
        """A second loss takes its own safe step: the given one was chosen for another."""
        others = [loss for loss in dict.fromkeys(self.losses) if loss != own.loss]
        others *= own.but(loss="logistic").covered  # Otherwise no claim would apply to them.
        descents = [own, *(own.but(loss=loss, step_size=None, exact=False) for loss in others)]
        return [descent.settings() for descent in descents]
