"""One rule for every folder that we fill: replace or remove only bytes that we wrote.

A file's digest is recorded before the file takes its place, so a killed process leaves nothing
that is ours without a record. Each file has a record of its own, so writers need no common lock.
"""

import errno
import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import BaseFileLock, FileLock, SoftFileLock

# What file systems without flock answer. filelock's own fallback knows only the first.
_NO_FLOCK = {errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP}


def digest(path: str | Path) -> str | None:
    """The SHA-256 of a file, or None if there is no such file."""
    if not Path(path).is_file():
        return None
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def acquire(path: Path, *, wait: bool = False) -> BaseFileLock:
    """A lock that is held until its `release` or the process's end. Raises TimeoutError if busy."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock: BaseFileLock = FileLock(
            path, blocking=wait, thread_local=False, fallback_to_soft=False
        )
        lock.acquire()
    except OSError as error:
        if error.errno not in _NO_FLOCK:
            raise
        lock = SoftFileLock(path.with_suffix(".soft"), blocking=wait, thread_local=False)
        lock.acquire()
    return lock


class Ledger:
    """What we wrote in one folder. Files go by their names relative to it."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.private = self.folder / ".implicit-bias"
        self._records = self.private / "written"

    def owns(self, name: str) -> bool:
        path = self.folder / name
        found = None if path.is_symlink() else digest(path)
        return found is not None and (
            found in self.recorded(name) or found == self._copied.get(name)
        )

    def is_in_the_way(self, name: str) -> bool:
        path = self.folder / name
        return (path.is_symlink() or path.exists()) and not self.owns(name)

    def check_room(self, names: Iterable[str]) -> None:
        refuse([self.folder / name for name in names if self.is_in_the_way(name)])

    def names(self) -> list[str]:
        """The files that we wrote and that nobody has changed since."""
        records = self._records.rglob("*.sha256")
        names = {path.relative_to(self._records).with_suffix("").as_posix() for path in records}
        return sorted(filter(self.owns, names.union(self._copied)))

    def install(self, draft: Path, name: str) -> None:
        """Move a finished file to its place. It appears whole or not at all."""
        self.check_room([name])
        path, new = self.folder / name, digest(draft)
        self.record(name, digest(path), new)
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft, path)
        self.record(name, new)

    def remove(self, name: str) -> None:
        """Remove the file if it is ours, and forget it."""
        if self.owns(name):
            (self.folder / name).unlink()
        self._record_of(name).unlink(missing_ok=True)

    @contextmanager
    def drafts(self) -> Iterator[Path]:
        """An empty folder to write in. If all goes well, its files are installed together."""
        self.private.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix="drafts-", dir=self.private) as temporary:
            yield Path(temporary)
            files = filter(Path.is_file, Path(temporary).rglob("*"))
            drafts = {file.relative_to(temporary).as_posix(): file for file in files}
            self.check_room(drafts)
            for name, draft in drafts.items():
                self.install(draft, name)

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            lock = acquire(self.private / "lock")
        except TimeoutError:
            raise ValueError(f"another analysis is running in {self.folder}") from None
        try:
            yield
        finally:
            lock.release()

    def recorded(self, name: str) -> list[str]:
        record = self._record_of(name)
        return record.read_text(errors="replace").split() if record.is_file() else []

    def record(self, name: str, *digests: str | None) -> None:
        """From now on the file is ours if it has one of these digests."""
        if (known := list(filter(None, digests))) != self.recorded(name):
            record = self._record_of(name)
            record.parent.mkdir(parents=True, exist_ok=True)
            record.with_suffix(".new").write_text("\n".join(known))
            record.with_suffix(".new").replace(record)

    def _record_of(self, name: str) -> Path:
        return self._records / f"{name}.sha256"

    @cached_property
    def _copied(self) -> dict[str, str]:
        """The digests that release 0.1 kept. A list that is cut short vouches for nothing."""
        try:
            return dict(json.loads((self.private / "copied.json").read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}


def refuse(paths: list[Path]) -> None:
    """Raise if there are any of these files, which we would have to replace."""
    if paths:
        listed = ", ".join(map(str, paths[:5])) + " and more" * (len(paths) > 5)
        raise ValueError(
            f"{listed} {'are' if paths[1:] else 'is'} in the way: implicit-bias replaces only what "
            "it wrote and nobody has changed since. Move that, or choose another folder."
        )
