"""Writing pairs to new files, all or none."""

import contextlib
import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from smt.base.errors import InputError
from smt.base.storage import PathLike


def check_new(paths: Sequence[PathLike]) -> None:
    """Refuse to touch any file that exists, whichever name the input goes by."""
    for path in map(Path, paths):
        if os.path.lexists(path):
            raise InputError(f"{path} exists already, and is never overwritten; choose a new name")


def write_all(paths: list[Path], texts: list[Iterable[str]]) -> None:
    """No file appears until all are whole, so a full disk cannot leave sides of unequal length."""
    from xopen import xopen

    with contextlib.ExitStack() as stack:
        drafts = []
        for path, lines in zip(paths, texts, strict=True):
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix=".", dir=path.parent))
            drafts.append(Path(folder) / path.name)
            with xopen(drafts[-1], "wt", threads=0, encoding="utf-8", newline="\n") as file:
                file.writelines(f"{line}\n" for line in lines)
        for draft, path in zip(drafts, paths, strict=True):
            draft.rename(path)
