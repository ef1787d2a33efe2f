"""The work folder, where a job puts the arrays that it has no room for.

A `Parcel` is any value whose arrays lie in a file. The file holds nothing but their bytes; what
they are part of stays in memory. Opening a parcel maps the file, and dropping the value unmaps
it, so the pages count as the process's memory only while they are in use.
"""

import contextlib
import mmap
import os
import pickle
import platform
import shutil
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from smt.base.errors import InputError, SmtError

Dumps = Callable[..., bytes]
"""A function like `pickle.dumps`."""

_ALIGNMENT = 64
_SMALLEST_MAPPED = 1 << 20  # Less is quicker to read.
_LOCK, _CLAIMED = "lock", "claimed"
_chosen: ContextVar[Path | None] = ContextVar("work", default=None)


@contextlib.contextmanager
def use_work_folder(folder: str | os.PathLike[str] | None) -> Iterator[None]:
    """Keep the temporary files of a `with` statement inside `folder`. None changes nothing."""
    if folder is not None and not Path(folder).is_dir():
        raise InputError(f"there is no work folder {folder}: make it first")
    with _using(_chosen.get() if folder is None else Path(folder)):
        yield


def by_default(folder: Path | None) -> contextlib.AbstractContextManager[None]:
    """A work folder for a `with` statement, unless the user chose one. It is made when needed."""
    return _using(_chosen.get() or folder)


def work_folder() -> Path:
    return _chosen.get() or Path(tempfile.gettempdir())


@contextlib.contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Explain a failure to write, which is usually a full disk."""
    try:
        yield
    except OSError as error:
        raise SmtError(
            f"cannot write in the work folder {folder}: {error.strerror or error}; "
            "make room there, or choose another with --work"
        ) from error


class Parcel[Value]:
    """A value that has been put aside. This kind had room to stay in memory."""

    def __init__(self, value: Value) -> None:
        self._value = value

    def open(self) -> Value:
        return self._value

    def discard(self) -> None:
        """Free the disk. What has been opened stays usable."""


class _Filed[Value](Parcel[Value]):
    """Its arrays are the file's `spans`."""

    def __init__(self, outline: bytes, path: Path, spans: list[slice]) -> None:
        self._outline, self._path, self._spans = outline, path, spans

    def open(self) -> Value:
        content = self._content()
        return pickle.loads(self._outline, buffers=[content[span] for span in self._spans])

    def discard(self) -> None:
        with contextlib.suppress(OSError):  # Windows keeps a mapped file.
            self._path.unlink()

    def _content(self) -> memoryview:
        with self._path.open("rb") as file:
            if not self._spans or self._spans[-1].stop < _SMALLEST_MAPPED:
                return memoryview(bytearray(file.read()))
            # Copy-on-write: a read-only array is another type to Numba, which would compile again.
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))


class Shelf:
    """Keeps the first `room` bytes that it is given in memory, and the rest in the work folder.

    Use it in a `with` statement, which removes the files. Threads may share it, and so may the
    workers of a cluster, to whom it has no room in memory.
    """

    def __init__(self, room: float = 0, folder: Path | None = None) -> None:
        self._room, self._folder, self._parent = room, folder, work_folder()
        self._guard, self._cleanup = threading.Lock(), contextlib.ExitStack()

    def __enter__(self) -> Shelf:
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Shelf, (0, self.folder())

    def put[Value](self, value: Value, dumps: Dumps = pickle.dumps) -> Parcel[Value]:
        buffers: list[memoryview] = []
        outline = dumps(
            value, protocol=5, buffer_callback=lambda array: buffers.append(array.raw())
        )
        if self.has_room(sum(map(len, buffers))):
            return Parcel(value)
        pieces, spans, at = list[bytes | memoryview](), [], 0
        for buffer in buffers:
            pieces += buffer, bytes(-len(buffer) % _ALIGNMENT)
            spans.append(slice(at, at + len(buffer)))
            at += len(buffer) + len(pieces[-1])
        return _Filed(outline, self.write(pieces), spans)

    def write(self, pieces: Iterable[bytes | memoryview]) -> Path:
        """A new file of these bytes."""
        path = self.folder() / uuid.uuid4().hex
        with writing_in(path.parents[1]), path.open("wb") as file:
            file.writelines(pieces)
        return path

    def has_room(self, size: int) -> bool:
        """Whether so many more bytes may stay in memory. If they may, they are counted."""
        with self._guard:
            if not (self._room and size <= self._room):
                return False
            self._room -= size
            return True

    def folder(self) -> Path:
        with self._guard, writing_in(self._parent):
            self._folder = self._folder or self._cleanup.enter_context(_own_folder(self._parent))
            return self._folder


@contextlib.contextmanager
def _using(folder: Path | None) -> Iterator[None]:
    token = _chosen.set(folder and folder.absolute())
    try:
        yield
    finally:
        _chosen.reset(token)


@contextlib.contextmanager
def _own_folder(parent: Path) -> Iterator[Path]:
    """A new folder, locked while it is in use. Those of jobs that were killed are removed."""
    from filelock import FileLock

    prefix = f"smt-work-{platform.node()}-"  # A lock may not reach another machine.
    parent.mkdir(parents=True, exist_ok=True)
    for other in parent.glob(f"{prefix}*"):
        with contextlib.suppress(OSError):  # Still locked, or another user's.
            if not other.is_symlink() and (other / _CLAIMED).exists():
                with FileLock(other / _LOCK, blocking=False):
                    shutil.rmtree(other)
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    try:
        with FileLock(folder / _LOCK):
            (folder / _CLAIMED).touch()
            yield folder
    finally:
        with contextlib.suppress(OSError):  # So that a task that is still running can add nothing.
            folder = folder.rename(f"{folder}-done")
        shutil.rmtree(folder, ignore_errors=True)
