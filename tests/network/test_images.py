import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from implicit_bias.network import cifar10
from implicit_bias.network.cifar10 import read_cifar10
from implicit_bias.network.digits import digits
from implicit_bias.network.images import Images
from scripts.download_cifar10 import main as download
from tests.network.binary import packed, write_folder


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path)


@pytest.mark.parametrize("form", [packed, lambda folder: folder, lambda folder: folder.parent])
def test_each_byte_lands_where_the_format_says(folder, form):
    images = read_cifar10(form(folder))
    assert images.train.shape == (20, 32, 32, 3)
    assert images.validation.shape == (4, 32, 32, 3)
    record = (folder / "data_batch_3.bin").read_bytes()[3073 : 2 * 3073]
    assert images.train_labels[9] == record[0]
    for row, column, colour in [(0, 1, 0), (5, 7, 1), (31, 30, 2)]:
        assert images.train[9, row, column, colour] == record[1 + 1024 * colour + 32 * row + column]
    assert list(images.validation_labels) == list((folder / "test_batch.bin").read_bytes()[::3073])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "lacks data_batch_2.bin"),
        (b"", "0 bytes"),
        (bytes(3072), "not whole records"),
        (b"\x0a" + bytes(3072), "the label 10"),
        (bytes(6 * 3073), "more than 5 images"),
    ],
    ids=["missing", "empty", "cut short", "label", "too long"],
)
def test_a_bad_file_is_named(folder, content, message, monkeypatch):
    monkeypatch.setattr(cifar10, "MOST_RECORDS", 5)
    file = folder / "data_batch_2.bin"
    file.unlink() if content is None else file.write_bytes(content)
    for path in (folder, packed(folder)):
        with pytest.raises(ValueError, match=message):
            read_cifar10(path)


@pytest.mark.parametrize(
    "damage",
    [lambda b: b[:-3000], lambda b: b[:5000] + bytes([b[5000] ^ 1]) + b[5001:], lambda b: b"text"],
    ids=["cut short", "one bit", "no archive"],
)
def test_a_damaged_archive_is_refused(folder, damage):
    archive = packed(folder)
    archive.write_bytes(damage(archive.read_bytes()))
    with pytest.raises(ValueError, match="cannot read"):
        read_cifar10(archive)


def test_absent_data_and_too_many_images_are_refused(folder):
    with pytest.raises(ValueError, match="no CIFAR-10 data at"):
        read_cifar10(folder / "nothing")
    with pytest.raises(ValueError, match="only 20 training"):
        read_cifar10(folder).first(21, None)
    assert [len(each) for each in read_cifar10(folder).first(7, None).arrays] == [7, 7, 4, 4]


@pytest.mark.parametrize(
    ("pixels", "labels"),
    [
        (np.zeros((2, 8, 8, 1)), [0, 1]),
        (np.zeros((2, 8, 8), np.uint8), [0, 1]),
        (np.zeros((2, 8, 8, 1), np.uint8), [-1, 1]),
        (np.zeros((2, 8, 8, 1), np.uint8), [0]),
    ],
)
def test_images_must_be_labelled_bytes(pixels, labels):
    with pytest.raises(ValueError, match="images"):
        Images("mine", pixels, np.array(labels), pixels, np.array(labels), (0,), (1,))


def test_the_digits_are_split_without_overlap():
    images = digits(640, seed=3)
    train, validation = ({each.tobytes() for each in part} for part in images.arrays[::2])
    assert (len(train), len(validation), len(train | validation)) == (640, 1157, 1797)


@pytest.fixture
def served(folder):
    """The address and the bytes of a small archive on a loopback server."""
    archive = packed(folder)
    handler = partial(SimpleHTTPRequestHandler, directory=archive.parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/{archive.name}", archive.read_bytes()
        server.shutdown()


def test_a_download_is_kept_only_with_the_right_checksum(served, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (url, content), target = served, tmp_path / "downloads/archive.tar.gz"
    target.parent.mkdir()
    with pytest.raises(ValueError, match="SHA256 hash"):
        download([target], url, hashlib.sha256(content[1:]).hexdigest())
    with pytest.raises(ValueError, match=r"cannot download.*404"):
        download([target], f"{url}.absent", hashlib.sha256(content).hexdigest())
    assert not list(target.parent.iterdir())
    download([target], url, hashlib.sha256(content).hexdigest())
    assert [file.read_bytes() for file in target.parent.iterdir()] == [content]
