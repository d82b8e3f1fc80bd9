import re
from dataclasses import replace

import flax.linen as nn
import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from implicit_bias.network import epochs as epochs_module
from implicit_bias.network.epochs import Epochs, augmented
from implicit_bias.network.models import ResNet, SmallNetwork
from implicit_bias.network.recipe import Batches, Recipe, draw
from tests.network.tiny import RECIPE, Linear, noise


def padded_crops(pixels, batch, shift):
    padded = np.pad(pixels, [(0, 0), (shift, shift), (shift, shift), (0, 0)])
    _, height, width, _ = pixels.shape
    crops = []
    for image, down, right, mirrored in zip(*batch, strict=True):
        crop = padded[image, shift - down :, shift - right :][:height, :width]
        crops.append(crop[:, ::-1] if mirrored else crop)
    return np.array(crops)


@given(shift=st.integers(0, 6), epoch=st.integers(1, 4000))
def test_augmentation_is_a_crop_of_the_padded_image(shift, epoch):
    pixels = noise(side=5).train[:, :4]
    batch = next(map(Batches, *draw(RECIPE.but(shift=shift), len(pixels), epoch)))
    np.testing.assert_array_equal(
        jax.jit(augmented)(pixels, batch), padded_crops(pixels, batch, shift)
    )


def test_an_epoch_draws_each_image_once_and_every_move():
    recipe = RECIPE.but(batch_size=256, shift=4)
    batches = draw(recipe, 50_000, 1)
    assert batches.image.shape == (195, 256)
    assert len(np.unique(batches.image)) == 195 * 256
    assert len(set(zip(batches.down.flat, batches.right.flat, strict=True))) == 81
    assert batches.mirrored.mean() == pytest.approx(0.5, abs=0.01)
    assert (batches.image != draw(recipe, 50_000, 2).image).mean() > 0.99
    assert not np.any(draw(recipe.but(shift=0, flip=False), 50_000, 1)[1:])


@pytest.mark.parametrize("whole", [False, True])
def test_epochs_are_heavy_ball_steps_on_the_mean_cross_entropy(whole, monkeypatch):
    monkeypatch.setattr(epochs_module, "_VALIDATION_BATCH", 2)  # The last batch is short.
    images = noise()
    run = Epochs(Linear(), images, RECIPE.but(precision="float32"), whole=whole)
    state = run.start()
    w = np.vstack([state["weights"]["last"][part] for part in ("kernel", "bias")], dtype=float)
    velocity = 0

    def scored(pixels, labels):
        x = np.c_[(pixels.reshape(len(pixels), -1) - 100.0) / 80, np.ones(len(pixels))]
        log_p, own = log_softmax(x @ w, 1), np.eye(3)[labels]
        scores = [-(log_p * own).sum(1).mean(), 100 * np.mean(log_p.argmax(1) != labels)]
        return scores, x.T @ (np.exp(log_p) - own) / len(x)

    for epoch in (1, 2, 3):
        seen = []
        for batch in map(Batches, *draw(RECIPE, 14, epoch)):
            pixels = padded_crops(images.train, batch, 1)
            scores, gradient = scored(pixels, images.train_labels[batch.image])
            velocity = 0.8 * velocity + gradient
            w = w - 0.1 * velocity
            seen.append(scores)
        expected = [np.linalg.norm(w[:-1]), *np.mean(seen, 0), *scored(*images.arrays[2:])[0]]
        state, row = run.advance(state, epoch)
        np.testing.assert_allclose(row, expected, rtol=1e-4)


def test_the_path_of_a_gpu_follows_that_of_the_cpu():
    """Whole epochs in bfloat16, whose 8 bits round by 0.4% at a time, with float32 state."""
    rows = []
    for whole, precision in [(False, "float32"), (True, "bfloat16")]:
        recipe = RECIPE.but(learning_rate=0.01, precision=precision)
        run = Epochs(ResNet(8), noise(side=8), recipe, whole=whole)
        state, row = run.advance(run.start(), 1)
        assert {each.dtype.name for each in jax.tree.leaves(state)} == {"float32"}
        assert np.any(state["statistics"]["stem_norm"]["mean"])
        rows.append(np.array(row)[[0, 1, 3]])
    np.testing.assert_allclose(*rows, rtol=0.02)
    assert (rows[0] != rows[1]).all()


def test_float32_asks_for_all_its_bits_in_every_product():
    run = Epochs(ResNet(8), noise(side=8), RECIPE.but(precision="float32"), whole=False)
    batch = next(map(Batches, *draw(RECIPE, 14, 1)))
    step = run._steps.lower(run.shapes, *run._train, batch).as_text()
    products = re.findall(r"stablehlo\.(?:convolution|dot_general).*", step)
    assert len(products) > 20
    assert all("HIGHEST" in each for each in products)


def test_the_small_network_on_tiny_images_is_flax_s_convolution():
    x = np.random.default_rng(0).normal(size=(3, 8, 7, 1)).astype(np.float32)
    variables = jax.jit(SmallNetwork().init)(jax.random.key(0, impl="rbg"), x, False)
    hidden, weights = x, variables["params"]
    for name, layer in [("first", nn.Conv(8, (3, 3), 1, 0)), ("second", nn.Conv(16, (4, 4), 2, 0))]:
        hidden = nn.relu(layer.apply({"params": weights[name]}, hidden))
    expected = hidden.reshape(3, -1) @ weights["last"]["kernel"]
    found = jax.jit(SmallNetwork().apply)(variables, x, False)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_resnet_44_has_the_layers_of_its_name():
    def convolution(inputs, outputs, size=3):
        return size * size * inputs * outputs + 2 * outputs

    expected = convolution(3, 16) + 14 * convolution(16, 16) + 64 * 10 + 10
    for width in (32, 64):
        expected += convolution(width // 2, width) + convolution(width // 2, width, 1)
        expected += 13 * convolution(width, width)
    start = jax.eval_shape(
        lambda: ResNet(44).init(jax.random.key(0), np.zeros((1, 32, 32, 3)), False)
    )
    assert sum(each.size for each in jax.tree.leaves(start["params"])) == expected == 661_338


@pytest.mark.parametrize(
    "change",
    [
        {"learning_rate": np.nan},
        {"batch_size": 0},
        {"batch_size": 15},
        {"momentum": 1},
        {"shift": -1},
        {"seed": -1},
        {"precision": "half"},
    ],
    ids=str,
)
def test_a_bad_setting_is_named(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        draw(Recipe(**dict(RECIPE) | change), 14, 1)


def test_a_bad_model_is_refused():
    with pytest.raises(ValueError, match="depth"):
        Epochs(ResNet(45), noise(), RECIPE)
    with pytest.raises(ValueError, match="3 classes"):
        Epochs(Linear(), replace(noise(), validation_labels=np.arange(5)), RECIPE)
