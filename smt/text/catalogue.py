"""The catalogue of corpora: what there is, whose it is and where it comes from."""

import os
import tomllib
from dataclasses import dataclass, field
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, NamedTuple

from smt.base.errors import InputError


class RemoteFile(NamedTuple):
    url: str
    sha256: str  # Of the file as it is served, before unpacking.


@dataclass(frozen=True)
class Entry:
    """A parallel corpus. One with no `files` to download ships with the package."""

    name: str
    description: str
    languages: list[str]  # The first two are the suggested source and target.
    licence: str
    credit: str
    homepage: str | None = None
    pretokenized: bool = False
    files: dict[str, RemoteFile] = field(default_factory=dict)  # By local name, such as train.de.

    def __post_init__(self) -> None:
        if not isinstance(self.languages, list) or len(self.languages) < 2:
            raise ValueError(f"{self.name} needs a list of two or more languages")
        for name in (self.name, *self.files):
            if name in ("", "..") or Path(name).name != name:
                raise ValueError(f"{name!r} is not a plain file name")


def bundled(name: str) -> Traversable:
    """A file or folder of `corpora/`, wherever the package is installed."""
    return resources.files("smt_corpora") / name


def read_catalogue(path: str | os.PathLike[str] | None = None) -> dict[str, Entry]:
    """The bundled catalogue, or another in the same form."""
    file = bundled("catalogue.toml") if path is None else Path(path)
    try:
        tables = tomllib.loads(file.read_text("utf-8-sig"))
        return {name: _entry(name, **table) for name, table in tables.items()}
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror or error}") from error
    except KeyError as error:
        raise InputError(f"{file} is not a catalogue of corpora: {error} is missing") from error
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{file} is not a catalogue of corpora: {error}") from error


def find_entry(name: str, catalogue: str | os.PathLike[str] | None = None) -> Entry:
    entries = read_catalogue(catalogue)
    if name not in entries:
        raise InputError(f"there is no corpus called {name!r}; choose from {', '.join(entries)}")
    return entries[name]


def _entry(name: str, url: str = "", files: Any = None, **fields: Any) -> Entry:
    remote = {
        local: RemoteFile(url + file["path"], str(file["sha256"]))
        for local, file in (files or {}).items()
    }
    return Entry(name, files=remote, **fields)
