"""How a deep network is trained: the same settings in Python and in the config."""

from typing import Annotated, Literal

from pydantic import Field

from implicit_bias.spec.types import Count, Positive, Section, Seed, Share, Whole


class Recipe(Section):
    """Heavy-ball SGD on a batch's mean cross-entropy, at a constant rate, without weight decay."""

    learning_rate: Positive
    batch_size: Count
    momentum: Share = 0.9
    shift: Annotated[Whole, Field(ge=0, lt=32)] = 0  # Crops after padding with so many pixels.
    flip: bool = False
    seed: Annotated[Seed, Field(lt=2**32)] = 0
    precision: Literal["float32", "bfloat16"] | None = None  # None: bfloat16 only on a GPU.


def checked_depth(depth: int) -> int:
    """Of a ResNet: a first layer, three stages of two-layer blocks, and a last layer."""
    if depth < 8 or depth % 6 != 2:
        raise ValueError(f"depth must be one of 8, 14, 20, …, not {depth}")
    return depth
