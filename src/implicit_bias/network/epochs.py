"""One epoch of training and validation, compiled, with the images on the device."""

import hashlib
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

from implicit_bias.network.images import Images
from implicit_bias.network.recipe import Batches, draw
from implicit_bias.spec.network import Recipe

State = dict[str, Any]  # Trees of arrays under "weights", "velocity" and "statistics".

_VALIDATION_BATCH = 2000


class Epochs:
    """An epoch is one program. But XLA's convolutions on the CPU are several times slower inside
    a compiled loop, so there a model that has some takes a step at a time."""

    def __init__(
        self, model: nn.Module, images: Images, recipe: Recipe, *, whole: bool | None = None
    ) -> None:
        accelerated = jax.default_backend() != "cpu"
        self.precision = recipe.precision or ("bfloat16" if accelerated else "float32")
        self._model = model.clone(dtype=jnp.dtype(self.precision))
        self._images, self._recipe = images, recipe
        self._train = jax.device_put((images.train, images.train_labels))
        self._validation = [
            jax.device_put(tuple(part[i : i + _VALIDATION_BATCH] for part in images.arrays[2:]))
            for i in range(0, len(images.validation), _VALIDATION_BATCH)
        ]
        self._key = jax.random.key(recipe.seed, impl="rbg")  # The default is slow to compile.
        program, self.shapes = jax.make_jaxpr(self._start, return_shape=True)(self._key)
        convolves = "conv_general_dilated" in str(program)
        self._whole = (accelerated or not convolves) if whole is None else whole
        self._steps = jax.jit(self._epoch if self._whole else self._step, donate_argnums=0)
        self._scores = jax.jit(self._validate)

    def digest(self) -> str:
        """Of the images, their scaling, and the model's name and plain fields."""
        model, images = self._model, self._images
        values = [getattr(model, field.name) for field in fields(model)]
        plain = [each for each in values if isinstance(each, int | float | str)]
        total = hashlib.sha256(f"{type(model).__name__} {plain}".encode())
        for array in (*images.arrays, np.array([images.mean, images.spread], np.float32)):
            total.update(np.ascontiguousarray(array).data)
        return total.hexdigest()

    def start(self) -> State:
        return jax.jit(self._start)(self._key)

    def advance(
        self, state: State, epoch: int, tick: Callable[[float], object] = lambda share: None
    ) -> tuple[State, list[float]]:
        """The next state, which uses up this one, and the epoch's row of `history.MEASURES`.

        `tick` hears of each share of the epoch that gets done.
        """
        draws = draw(self._recipe, len(self._images.train), epoch)
        calls, trained = [draws] if self._whole else list(map(Batches, *draws)), []
        for batches in calls:
            state, scores = self._steps(state, *self._train, batches)
            trained.append(np.asarray(scores))
            tick(1 / len(calls))
        last = np.array(state["weights"]["last"]["kernel"], float)
        return state, [np.sqrt(np.sum(last**2)), *_means(trained), *self.validate(state)]

    def validate(self, state: State) -> np.ndarray:
        return _means([self._scores(state, *batch) for batch in self._validation])

    def _start(self, key: jax.Array) -> State:
        image = self._scaled(self._images.train[:1])
        logits, variables = self._model.init_with_output(key, image, training=False)
        if logits.shape[1] < self._images.classes:
            raise ValueError(f"the model has {logits.shape[1]} classes, fewer than the labels")
        return {
            "weights": variables["params"],
            "velocity": optax.tree.zeros_like(variables["params"]),
            "statistics": variables.get("batch_stats", {}),
        }

    def _epoch(
        self, state: State, pixels: jax.Array, labels: jax.Array, batches: Batches
    ) -> tuple[State, jax.Array]:
        state, scores = jax.lax.scan(
            lambda state, batch: self._step(state, pixels, labels, batch), state, batches
        )
        return state, scores.reshape(-1, 2)

    def _step(
        self, state: State, pixels: jax.Array, labels: jax.Array, batch: Batches
    ) -> tuple[State, jax.Array]:
        def loss(weights: Any) -> tuple[jax.Array, Any]:
            logits, changed = self._apply(
                {"params": weights, "batch_stats": state["statistics"]},
                self._scaled(augmented(pixels, batch)),
                training=True,
                mutable="batch_stats",
            )
            scores = _scores(logits, labels[batch.image])
            return scores[:, 0].mean(), (scores, changed["batch_stats"])

        gradient, (scores, statistics) = jax.grad(loss, has_aux=True)(state["weights"])
        velocity = optax.tree.add_scale(gradient, self._recipe.momentum, state["velocity"])
        weights = optax.tree.add_scale(state["weights"], -self._recipe.learning_rate, velocity)
        return {"weights": weights, "velocity": velocity, "statistics": statistics}, scores

    def _validate(self, state: State, pixels: jax.Array, labels: jax.Array) -> jax.Array:
        variables = {"params": state["weights"], "batch_stats": state["statistics"]}
        return _scores(self._apply(variables, self._scaled(pixels), training=False), labels)

    def _apply(self, *arguments: Any, **options: Any) -> Any:
        """By default a GPU would multiply float32 as TF32, which keeps 11 of its 24 bits."""
        with jax.default_matmul_precision("highest"):
            return self._model.apply(*arguments, **options)

    def _scaled(self, pixels: Any) -> jax.Array:
        mean, spread = np.array([self._images.mean, self._images.spread], np.float32)
        return ((jnp.asarray(pixels, jnp.float32) - mean) / spread).astype(self.precision)


def augmented(pixels: jax.Array, batch: Batches) -> jax.Array:
    """A batch's images, moved and mirrored in one gather. What comes into view is black."""
    _, height, width, _ = pixels.shape
    across = jnp.arange(width)
    rows = jnp.arange(height) - batch.down[:, None]
    columns = jnp.where(batch.mirrored[:, None], across[::-1], across) - batch.right[:, None]
    chosen = pixels.at[batch.image[:, None, None], rows[:, :, None], columns[:, None, :]]
    return chosen.get(mode="fill", fill_value=0, wrap_negative_indices=False)


def _scores(logits: Any, labels: jax.Array) -> jax.Array:
    """Per image, its loss and whether it is misclassified."""
    loss = optax.softmax_cross_entropy_with_integer_labels(logits, labels)
    return jnp.stack([loss, logits.argmax(1) != labels], 1)


def _means(scores: list[Any]) -> np.ndarray:
    """The mean loss and the percentage misclassified."""
    return np.concatenate(scores).mean(0, dtype=float) * [1, 100]
