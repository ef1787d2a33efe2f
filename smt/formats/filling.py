"""Filling in the untranslated entries of a localisation file, and replacing a file whole."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from smt.base.errors import InputError
from smt.base.storage import PathLike
from smt.formats.pairs import language_in


class Filler(NamedTuple):
    """What a format needs of a translator."""

    translate: Callable[[list[str]], list[str]]
    source_language: str | None
    target_language: str | None

    def check(self, path: str, source: str | None, target: str | None) -> None:
        """Refuse a file that declares other languages."""
        sides = ("from", source, self.source_language), ("into", target, self.target_language)
        for word, declared, ours in sides:
            if ours and language_in(declared) not in (None, ours):
                raise InputError(
                    f"{path} is to be translated {word} {declared}, but the model translates "
                    f"{word} {ours}"
                )


class Filled(NamedTuple):
    content: bytes
    entries: int


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """A file, compressed if its name says so, that takes the place of `path` once it is whole."""
    from xopen import xopen

    if Path(path).is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if Path(path).exists() and not Path(path).is_file():  # A pipe or a device stays what it is.
        with Path(path).open("wb") as stream:
            yield stream
        return
    final = Path(path).resolve()
    if not os.access(final if final.exists() else final.parent, os.W_OK):
        raise InputError(f"cannot write {path}: its folder is missing, or it is read-only")
    with tempfile.TemporaryDirectory(prefix=".", dir=final.parent) as folder:
        draft = Path(folder) / final.name
        with xopen(draft, "wb", threads=0) as file:
            yield file
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if final.exists():
            shutil.copymode(final, draft)
        draft.replace(final)
