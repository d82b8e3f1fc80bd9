import errno
import hashlib
import json
import shutil

import pytest

from implicit_bias.ownership import Ledger


def write(ledger, **texts):
    with ledger.drafts() as drafts:
        for name, text in texts.items():
            (drafts / name).write_text(text)


@pytest.fixture
def ledger(tmp_path):
    ledger = Ledger(tmp_path / "out")
    write(ledger, a="ours", b="ours")
    return ledger


def test_an_edited_file_has_become_the_users(ledger):
    write(ledger, a="newer")
    (ledger.folder / "b").write_text("edited")
    with pytest.raises(ValueError, match="b is in the way"):
        write(ledger, a="newest", b="newest")
    assert (ledger.folder / "a").read_text() == "newer"
    assert ledger.names() == ["a"]
    for name in "ab":
        ledger.remove(name)
    assert [path.name for path in ledger.folder.glob("?")] == ["b"]


def test_a_link_is_never_ours(ledger):
    (ledger.folder / "b").unlink()
    (ledger.folder / "b").symlink_to("a")
    (ledger.folder / "c").symlink_to("nowhere")
    assert ledger.is_in_the_way("b") and ledger.is_in_the_way("c")


@pytest.mark.parametrize("moved", [False, True])
def test_a_write_that_is_cut_off_leaves_a_file_of_ours(ledger, monkeypatch, moved):
    def move(draft, path):
        if moved:
            draft.replace(path)
        raise KeyboardInterrupt

    monkeypatch.setattr(shutil, "move", move)
    with pytest.raises(KeyboardInterrupt):
        write(ledger, a="newer")
    assert ledger.names() == ["a", "b"]


def test_the_digests_of_the_first_release_count_unless_cut_short(ledger):
    (ledger.folder / "old").write_text("old")
    copied = json.dumps({"old": hashlib.sha256(b"old").hexdigest()})
    (ledger.private / "copied.json").write_text(copied)
    assert Ledger(ledger.folder).names() == ["a", "b", "old"]
    (ledger.private / "copied.json").write_text(copied[:20])
    assert Ledger(ledger.folder).is_in_the_way("old")


@pytest.mark.filterwarnings("ignore:.*flock")
@pytest.mark.parametrize("refusal", [None, "ENOSYS", "ENOLCK", "EOPNOTSUPP"])
def test_one_writer_at_a_time_with_or_without_flock(ledger, monkeypatch, refusal):
    def flock(*_):
        raise OSError(getattr(errno, refusal), "no flock here")

    if refusal:
        monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    for _ in range(2):
        with ledger.locked(), pytest.raises(ValueError, match="another analysis"), ledger.locked():
            pass
