"""What every kind of model shares: saving it, and opening it only if it fits its layout."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import ClassVar, Self

from smt.base import storage
from smt.base.errors import ModelError
from smt.base.layouts import LAYOUTS
from smt.base.schema import check
from smt.base.storage import PathLike, Record

_opened: set[Path] = set()


class Saved:
    """A model that a folder can hold. Its record is declared in `LAYOUTS[KIND]`."""

    KIND: ClassVar[str]

    def to_record(self) -> Record:
        raise NotImplementedError

    @classmethod
    def from_record(cls, record: Record) -> Self:
        raise NotImplementedError

    def save(self, folder: PathLike) -> None:
        """Write a model folder. One that is there already stays whole until this one is."""
        storage.save(folder, self.KIND, self.to_record())

    @classmethod
    def load(cls, folder: PathLike, /) -> Self:
        """Open a model folder. Its arrays are mapped, not read."""
        return open_model(folder, {cls.KIND: cls.from_record})


def open_model[Model](
    folder: PathLike, readers: Mapping[str, Callable[[Record], Model]], *, verify: bool = False
) -> Model:
    """`storage.load`, with the record checked first. `verify` reads even the largest arrays."""

    def read(kind: str, record: Record) -> Model:
        try:
            check(record, LAYOUTS[kind], math.inf if verify else storage.VERIFIED_BYTES)
            return readers[kind](record)
        except ValueError as error:
            raise ModelError(f"the model at {folder} is damaged: {error}") from error

    try:
        model = storage.load(folder, {kind: partial(read, kind) for kind in readers}, verify=verify)
    except (ArithmeticError, RecursionError) as error:
        raise ModelError(f"the model at {folder} is damaged: {error}") from error
    _opened.add(Path(folder))
    return model


def verify_opened() -> None:
    """After a failure that nothing explains: raise ModelError if a model in use is damaged."""
    for folder in sorted(_opened):
        if folder.exists():
            open_model(folder, dict.fromkeys(LAYOUTS, dict), verify=True)
