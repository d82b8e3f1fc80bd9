from pathlib import Path

import pooch


def main(outputs: list[Path], url: str, sha256: str) -> None:
    try:
        pooch.retrieve(url, sha256, outputs[0].name, outputs[0].parent)
    except OSError as error:
        advice = "To use a local copy, set cifar10.data to its path"
        raise ValueError(f"cannot download {url}: {error}. {advice}") from error
