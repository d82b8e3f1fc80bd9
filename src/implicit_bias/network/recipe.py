"""The random draws of each epoch that a recipe asks for."""

from typing import NamedTuple

import numpy as np

from implicit_bias.spec.network import Recipe


class Batches(NamedTuple):
    """Per step and place in the batch: which image, how far it moves, and if it is mirrored."""

    image: np.ndarray
    down: np.ndarray
    right: np.ndarray
    mirrored: np.ndarray


def draw(recipe: Recipe, images: int, epoch: int) -> Batches:
    """A function of the seed and the epoch alone, so that a run can resume at any epoch.

    The images that do not fill a last batch sit this epoch out.
    """
    if images < recipe.batch_size:
        raise ValueError(f"batch_size {recipe.batch_size} exceeds the {images} training images")
    rng = np.random.default_rng([recipe.seed, epoch])
    shape = (images // recipe.batch_size, recipe.batch_size)
    order = rng.permutation(images)[: np.prod(shape)].astype(np.int32).reshape(shape)
    down, right = rng.integers(-recipe.shift, recipe.shift + 1, (2, *shape), np.int32)
    return Batches(order, down, right, rng.random(shape) < recipe.flip / 2)
