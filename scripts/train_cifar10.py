from pathlib import Path
from typing import Any

from implicit_bias.network.cifar10 import read_cifar10
from implicit_bias.network.models import ResNet
from implicit_bias.network.recipe import Recipe
from implicit_bias.network.train import train


def main(
    outputs: list[Path],
    data: str,
    epochs: int,
    depth: int,
    train_images: int | None,
    validation_images: int | None,
    contents: object = None,  # For the cache alone.
    **recipe: Any,
) -> None:
    train(
        ResNet(depth),
        read_cifar10(data).first(train_images, validation_images),
        Recipe(**recipe),
        epochs=epochs,
        checkpoints=Path("data/network/cifar10/checkpoints"),
    ).save(outputs[0])
