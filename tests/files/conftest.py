import pytest

from implicit_bias.datasets.files.read import read_dataset


@pytest.fixture
def read(tmp_path):
    """Read a training file, and perhaps a validation file, with this text or these bytes."""

    def written(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    def read(content, validation=None, **options):
        files = {
            key: written(key, options.pop(key)) for key in [*options] if key.endswith("labels")
        }
        return read_dataset(
            written("data", content), validation and written("held", validation), **files, **options
        )

    return read
