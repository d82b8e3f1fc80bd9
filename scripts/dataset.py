from pathlib import Path
from typing import Any

from implicit_bias.datasets.prepare import make_dataset


def main(outputs: list[Path], **settings: Any) -> None:
    make_dataset(**settings).save(outputs[0])
