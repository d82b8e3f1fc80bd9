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

    def losses_for(self, descent: Descent) -> list[str]:
        return list(dict.fromkeys([descent.loss, *self.losses]))

    def settings(self, descent: Descent, loss: str) -> dict[str, Any]:
        """A second loss takes its own safe step: the given one was chosen for another."""
        if loss != descent.loss:
            descent = descent.but(loss=loss, step_size=None, exact=False)
        return descent.settings() | {
            "steps": self.steps,
            "theory": descent.for_theory().model_dump(
                include={"loss", "optimizer", "step_size", "momentum", "batch_size", "w0"}
            ),
        }
