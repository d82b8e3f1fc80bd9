"""Find the checkpoint of a run by what it holds, so that no library's version has a say.

A checkpoint belongs to a run if it records the same settings and images, and if the model of
today gives its weights the validation loss that it records.
"""

import hashlib
from pathlib import Path
from typing import Any

import jax
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict

from implicit_bias.network.checkpoint import Checkpoint
from implicit_bias.network.epochs import Epochs, State

_LABELS = {"images", "device"}  # Settings that describe a run and do not decide it.
# How far two devices may differ in a mean loss, relatively. bfloat16 rounds by 4·10⁻³ in each
# layer; TF32, in which release 0.1 multiplied float32 on a GPU, by 5·10⁻⁴.
_ROUNDING = {"float32": 1e-3, "bfloat16": 4e-2}


def file_name(settings: dict[str, Any], first_epoch: list[float]) -> str:
    """The first epoch's numbers tell apart two models with the same name and settings."""
    return f"{hashlib.sha256(f'{settings} {first_epoch}'.encode()).hexdigest()[:16]}.npz"


def resume(folder: Path, run: Epochs, settings: dict[str, Any]) -> tuple[Path, State, list] | None:
    """The file, the state and the measures of this run's longest checkpoint, if it has one."""
    stored = {path: _load(path) for path in sorted(folder.glob("[0-9a-f]" * 16 + ".npz"))}
    shapes = {name: each.shape for name, each in flatten_dict(run.shapes, sep="/").items()}
    for path, checkpoint in sorted(stored.items(), key=lambda item: -len(item[1].measures)):
        arrays, recorded = checkpoint.arrays(), checkpoint.settings
        if any(recorded[key] != settings.get(key) for key in recorded.keys() - _LABELS):
            continue
        if {name: each.shape for name, each in arrays.items()} != shapes:
            continue
        state = jax.device_put({"statistics": {}} | unflatten_dict(arrays, sep="/"))
        loss, rounding = run.validate(state)[0], _ROUNDING[run.precision]
        if not np.isclose(loss, checkpoint.measures[-1, 3], rtol=rounding, atol=0):
            continue
        if "digest" in recorded or _repeats_first_epoch(run, checkpoint, settings):
            return path, state, list(checkpoint.measures)
    return None


def _repeats_first_epoch(run: Epochs, checkpoint: Checkpoint, settings: dict[str, Any]) -> bool:
    """Release 0.1 recorded no digest, so only training shows if the training images are the same.

    The momentum adds up each step's rounding, and the weights add up the momentum. In a long
    epoch two devices part for good, and their mean losses agree only roughly.
    """
    steps = settings["train_images"] // settings["batch_size"]
    rounding = min(100 * float(jax.numpy.finfo(run.precision).eps) * steps**2, 0.2)
    _, (_, loss, *_) = run.advance(run.start(), 1)
    return np.isclose(loss, checkpoint.measures[0, 1], rtol=rounding, atol=0)


def _load(path: Path) -> Checkpoint:
    try:
        return Checkpoint.load(path)
    except (EOFError, ValueError) as error:
        raise ValueError(f"cannot resume from {path} ({error}); delete it to start over") from None
