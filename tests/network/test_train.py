from dataclasses import replace
from pathlib import Path
from shutil import copyfile

import jax
import numpy as np
import pytest

from implicit_bias.network.checkpoint import Checkpoint
from implicit_bias.network.epochs import Epochs
from implicit_bias.network.history import MEASURES
from implicit_bias.network.train import train
from tests.network.tiny import RECIPE, Linear, noise

MODEL = Linear(normalized=True)


def numbers(epochs, recipe=RECIPE, model=MODEL, **options):
    history = train(model, noise(), recipe, epochs=epochs, **options)
    return np.array([getattr(history, name) for name in MEASURES]).T


@pytest.fixture(scope="module")
def unbroken():
    return numbers(6)


@pytest.fixture
def trained(monkeypatch):
    """The epochs that are really computed."""
    epochs, advance = [], Epochs.advance

    def counted(self, state, epoch, *tick):
        epochs.append(epoch)
        return advance(self, state, epoch, *tick)

    monkeypatch.setattr(Epochs, "advance", counted)
    return epochs


@pytest.mark.parametrize("model", [MODEL, Linear()], ids=["with statistics", "without"])
def test_more_epochs_continue_and_fewer_cost_nothing(model, tmp_path, trained):
    expected = numbers(6, model=model)
    trained.clear()
    for epochs in (3, 5, 2, 6):
        found = numbers(epochs, model=model, checkpoints=tmp_path)
        np.testing.assert_array_equal(found, expected[:epochs])
    assert trained == [1, 2, 3, 4, 5, 6]


def test_dying_while_saving_loses_one_epoch(unbroken, tmp_path, trained, monkeypatch):
    save = Checkpoint.save

    def dies_in_epoch_4(self, path):
        if len(self.measures) == 4:
            path.write_bytes(b"PK half a file")
            raise KeyboardInterrupt
        save(self, path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "save", dies_in_epoch_4)
        numbers(6, checkpoints=tmp_path, save_every=0)
    np.testing.assert_array_equal(numbers(6, checkpoints=tmp_path), unbroken)
    assert trained == [1, 2, 3, 4, 4, 5, 6]
    assert len(list(tmp_path.iterdir())) == 1


def test_changed_settings_start_over_and_keep_the_old_run(unbroken, tmp_path, trained):
    numbers(2, checkpoints=tmp_path)
    numbers(3, RECIPE.but(learning_rate=0.05), checkpoints=tmp_path)
    np.testing.assert_array_equal(numbers(3, checkpoints=tmp_path), unbroken[:3])
    assert trained == [1, 2, 1, 2, 3, 3]


class Doubled(Linear):
    def __call__(self, x, training):
        return 2 * super().__call__(x, training)


Doubled.__name__ = "Linear"  # As if the user had edited the class.


def other_runs():
    images = noise()
    changes = {
        "learning_rate": 0.1000001,
        "batch_size": 5,
        "momentum": 0.9,
        "shift": 2,
        "flip": False,
        "seed": 1,
        "precision": "bfloat16",
    }
    assert changes.keys() == vars(RECIPE).keys()
    yield from ((Linear(), images, RECIPE.but(**{key: changes[key]})) for key in changes)
    yield from ((model, images, RECIPE) for model in (MODEL, Doubled()))
    others = [images.first(13, None), replace(images, mean=(99,))]
    others += [replace(images, train=noise(seed=1).train)]
    for labels in ("train_labels", "validation_labels"):
        others += [replace(images, **{labels: np.roll(getattr(images, labels), 1)})]
    yield from ((Linear(), each, RECIPE) for each in others)


@pytest.fixture
def released(tmp_path):
    """Two epochs of `Linear` on `noise()`, as release 0.1 stored them. Never write it anew."""
    copyfile(Path(__file__).with_name("linear-0.1.npz"), tmp_path / "0123456789abcdef.npz")
    return tmp_path


def test_a_checkpoint_of_release_0_1_resumes(released, trained):
    found = numbers(4, model=Linear(), checkpoints=released)
    assert trained == [1, 3, 4]  # The first is repeated, to check the training images.
    assert [len(Checkpoint.load(file).measures) for file in released.iterdir()] == [4]
    np.testing.assert_allclose(found, numbers(4, model=Linear()), rtol=1e-5)


def test_no_other_run_resumes_a_checkpoint(released, caplog):
    caplog.set_level("INFO", "implicit_bias")
    numbers(2, model=Linear(), checkpoints=released / "new")
    (new,) = (released / "new").iterdir()
    new.rename(released / new.name)
    runs = list(other_runs())
    for run in runs:
        train(*run, epochs=1, checkpoints=released)
    assert sum(" 0 of 1 epochs done" in line for line in caplog.messages) == len(runs)
    assert len(list(released.glob("*.npz"))) == 2 + len(runs)


def test_a_checkpoint_resumes_when_jax_makes_other_programs(tmp_path, trained):
    """Another generator changes what XLA is given, and where a new run would start."""
    numbers(2, checkpoints=tmp_path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jax.random, "key", lambda seed, key=jax.random.key, **_: key(seed))
        numbers(3, checkpoints=tmp_path)
    assert trained == [1, 2, 3]


def test_a_damaged_checkpoint_is_named(tmp_path):
    numbers(1, checkpoints=tmp_path)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:500])
    with pytest.raises(ValueError, match=f"{file.name}.*delete it"):
        numbers(2, checkpoints=tmp_path)


def test_a_checkpoint_of_format_1_opens():
    """The file holds a kernel of 0 to 5, a bias of 6 to 8, and one epoch. Never write it anew."""
    checkpoint = Checkpoint.load(Path(__file__).with_name("checkpoint-format-1.npz"))
    assert {name: each.tolist() for name, each in checkpoint.arrays().items()} == {
        "weights/last/kernel": [[0, 1, 2], [3, 4, 5]],
        "weights/last/bias": [6, 7, 8],
    }
    assert checkpoint.measures.tolist() == [[1, 2, 3, 4, 5]]
    assert checkpoint.settings == {"seed": 0}


def test_divergence_and_bad_epochs_are_refused():
    with pytest.raises(ValueError, match="diverged in epoch 1"):
        numbers(2, RECIPE.but(learning_rate=1e30))
    with pytest.raises(ValueError, match="epochs"):
        numbers(0)
