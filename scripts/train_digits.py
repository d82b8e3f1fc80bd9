from pathlib import Path
from typing import Any

from implicit_bias.network.digits import digits
from implicit_bias.network.models import SmallNetwork
from implicit_bias.network.recipe import Recipe
from implicit_bias.network.train import train


def main(outputs: list[Path], epochs: int, train_images: int, **recipe: Any) -> None:
    train(
        SmallNetwork(),
        digits(train_images, recipe["seed"]),
        Recipe(**recipe),
        epochs=epochs,
        checkpoints=Path("data/network/digits/checkpoints"),
        save_every=1,
    ).save(outputs[0])
