"""The training routine: epochs, checkpoints and progress."""

import logging
from numbers import Integral
from pathlib import Path
from time import monotonic

import flax.linen as nn
import jax
import numpy as np
from flax.traverse_util import flatten_dict

from implicit_bias.network.checkpoint import Checkpoint
from implicit_bias.network.epochs import Epochs
from implicit_bias.network.history import History
from implicit_bias.network.images import Images
from implicit_bias.network.resume import file_name, resume
from implicit_bias.progress import bar
from implicit_bias.spec.network import Recipe

_log = logging.getLogger(__name__)


def train(
    model: nn.Module,
    images: Images,
    recipe: Recipe,
    *,
    epochs: int,
    checkpoints: str | Path | None = None,
    save_every: float = 30,
) -> History:
    """Train for so many epochs in all, going on from a checkpoint of this very run if there is one.

    `checkpoints` is a folder, in which each run has a file. It is saved after the last epoch,
    and after any other if `save_every` seconds have passed.
    """
    if not isinstance(epochs, Integral) or epochs < 1:
        raise ValueError(f"epochs must be a positive whole number, not {epochs!r}")
    run = Epochs(model, images, recipe)
    settings = dict(recipe) | {
        "images": images.name,
        "train_images": len(images.train),
        "validation_images": len(images.validation),
        "precision": run.precision,
        "device": jax.devices()[0].device_kind,
    }
    recorded = settings | {"digest": run.digest()}
    found = None if checkpoints is None else resume(Path(checkpoints), run, recorded)
    path, state, measures = found or (None, run.start(), [])
    _log.info(
        f"{images.name}: {len(measures)} of {epochs} epochs done; "
        f"{run.precision} on {settings['device']}; checkpoint {path or checkpoints}"
    )
    saved = monotonic()
    with bar(initial=len(measures), total=epochs, unit="epoch", unit_scale=True) as progress:
        for epoch in range(len(measures) + 1, epochs + 1):
            state, row = run.advance(state, epoch, progress.update)
            if not np.isfinite(row).all():
                raise ValueError(f"training diverged in epoch {epoch}: lower the learning_rate")
            measures.append(row)
            progress.set_postfix(loss=row[1], validation_error=row[4], refresh=False)
            if checkpoints is not None and (epoch == epochs or monotonic() - saved >= save_every):
                path = path or Path(checkpoints, file_name(recorded, measures[0]))
                Checkpoint.of(flatten_dict(state, sep="/"), measures, recorded).replace(path)
                saved = monotonic()
    return History(*np.array(measures[:epochs]).T.copy(), settings=settings)
