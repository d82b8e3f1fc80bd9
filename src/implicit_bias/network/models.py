"""The networks. Each takes `training`, has a `dtype` for its sums, and names its last layer "last".

Checkpoints store the weights under the layers' names, so every layer has an explicit one.
"""

from functools import partial
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from implicit_bias.spec.network import checked_depth


class SmallNetwork(nn.Module):
    """Two convolutions, which take 8 × 8 pixels to 6 × 6 and then 2 × 2, and a linear layer."""

    classes: int = 10
    dtype: Any = jnp.float32

    @nn.compact
    def __call__(self, x: jax.Array, training: bool) -> jax.Array:
        method = _as_one_product if x[0].size <= 64 else None
        convolution = partial(
            nn.Conv, padding="VALID", dtype=self.dtype, conv_general_dilated=method
        )
        x = nn.relu(convolution(8, (3, 3), name="first")(x))
        x = nn.relu(convolution(16, (4, 4), strides=2, name="second")(x))
        return nn.Dense(self.classes, dtype=jnp.float32, name="last")(x.reshape(len(x), -1))


def _as_one_product(x: jax.Array, kernel: jax.Array, strides: Any, *_: Any, **__: Any) -> jax.Array:
    """An unpadded convolution as a dense matrix, which on tiny images takes XLA half the time."""
    rows, columns = (  # Per axis: whether an output, at a tap of the kernel, sees a pixel.
        np.eye(size, dtype=x.dtype)[
            np.arange(0, size - taps + 1, stride)[:, None] + np.arange(taps)
        ]
        for size, taps, stride in zip(x.shape[1:3], kernel.shape, strides, strict=False)
    )
    matrix = jnp.einsum("ipa,jqb,pqcd->abcijd", rows, columns, kernel)
    outputs = x.reshape(len(x), -1) @ matrix.reshape(x[0].size, -1)
    return outputs.reshape(len(x), *matrix.shape[3:])


class ResNet(nn.Module):
    """The CIFAR ResNet of the paper's authors: three stages of 16, 32 and 64 channels."""

    depth: int = 44
    classes: int = 10
    dtype: Any = jnp.float32

    @nn.compact
    def __call__(self, x: jax.Array, training: bool) -> jax.Array:
        def layer(x: jax.Array, name: str, width: int, size: int = 3, stride: int = 1) -> jax.Array:
            x = nn.Conv(
                width,
                (size, size),
                stride,
                padding=size // 2,
                use_bias=False,
                kernel_init=nn.initializers.variance_scaling(2, "fan_out", "normal"),
                dtype=self.dtype,
                name=name,
            )(x)
            # Flax takes the batch's moments in float32, whatever the dtype.
            norm = nn.BatchNorm(not training, momentum=0.9, dtype=self.dtype, name=f"{name}_norm")
            return norm(x)

        x = nn.relu(layer(x, "stem", 16))
        for width in (16, 32, 64):
            for block in range(checked_depth(self.depth) // 6):
                name = f"width{width}_block{block}"
                stride = 1 if x.shape[-1] == width else 2
                skip = x if stride == 1 else layer(x, f"{name}_skip", width, 1, stride)
                x = nn.relu(layer(x, f"{name}_first", width, 3, stride))
                x = nn.relu(layer(x, f"{name}_second", width) + skip)
        last = nn.Dense(self.classes, kernel_init=_uniform, bias_init=_uniform, name="last")
        return last(x.mean((1, 2), dtype=jnp.float32))


def _uniform(key: jax.Array, shape: Any, dtype: Any = jnp.float32) -> jax.Array:
    """PyTorch's start for a linear layer with 64 inputs: within ±1/√64."""
    return jax.random.uniform(key, shape, dtype, -1 / 8, 1 / 8)
