"""Model folders: `manifest.json` and one `.npy` file for each array.

A model is saved as a *record*: nested dicts and lists whose leaves are JSON values or arrays.
An array's file is named after its checksum, so new files never disturb the old model. Replacing
the manifest is the one atomic moment at which the folder turns from the old model into the new.
"""

import contextlib
import json
import os
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from smt.base.arrays import Array
from smt.base.errors import ModelError
from smt.base.migrations import migrate

Record = dict[str, Any]
PathLike = str | os.PathLike[str]

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
# Larger arrays are mapped unread, so that opening takes the same time whatever a model's size.
VERIFIED_BYTES = 32 << 20

_ARRAY_FILE = re.compile(r"[\w.]+-(?P<checksum>[0-9a-f]{8})\.npy", re.ASCII)
_PARTIAL = ".partial"


def check_destination(folder: PathLike) -> None:
    """Refuse a path where a model cannot be saved. Call this before a long training run."""
    folder = Path(folder)
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise ModelError(f"cannot save a model in {folder}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK):
        raise ModelError(f"cannot save a model in {folder}: {nearest} is not writable")
    if nearest == folder and (others := sorted(_foreign_files(folder))):
        raise ModelError(
            f"cannot save a model in {folder}: it holds other files, such as {others[0]}; "
            "choose a new or empty folder"
        )


def save(folder: PathLike, kind: str, record: Record) -> None:
    """Write a model. Whenever this stops, the folder holds the old model or the new one."""
    from filelock import FileLock

    folder = Path(folder)
    check_destination(folder)
    arrays: dict[str, Array] = {}
    manifest = {"smt_format": FORMAT_VERSION, "kind": kind, "model": _detach(record, "", arrays)}
    text = _as_json({**manifest, "checksum": _checksum(_as_json(manifest))})
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            _replace_model(folder, text, arrays)
    except OSError as error:
        raise ModelError(f"cannot save a model in {folder}: {error.strerror or error}") from error


def load[Model](
    folder: PathLike, readers: Mapping[str, Callable[[Record], Model]], *, verify: bool = False
) -> Model:
    """Open a model with the reader for its kind. `verify` checks even the largest arrays."""
    folder = Path(folder)
    manifest = read_manifest(folder)
    if manifest["kind"] not in readers:
        wanted = " or ".join(readers)
        raise ModelError(f"{folder} holds a model of kind {manifest['kind']}, not {wanted}")
    try:
        kind, record = manifest["kind"], _attach(manifest["model"], folder, verify)
        return readers[kind](migrate(record, kind, manifest["smt_format"]))
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        raise _damaged(folder, f"its parts do not fit together ({error!r})") from error


def read_manifest(folder: PathLike) -> Record:
    """A model's manifest, checked. It holds `smt_format`, `kind` and `model`."""
    folder = Path(folder)
    if not folder.exists():
        raise ModelError(f"there is no model at {folder}: no such folder")
    if not (folder / MANIFEST).is_file():
        raise ModelError(f"{folder} is not a model folder: it has no {MANIFEST}")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version, checksum = int(manifest["smt_format"]), manifest.pop("checksum", None)
        intact = checksum == _checksum(_as_json(manifest)) and isinstance(manifest["kind"], str)
    except (ArithmeticError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise _damaged(folder, f"{MANIFEST} is cut short or is not a model's") from error
    if version > FORMAT_VERSION:
        raise ModelError(
            f"{folder} was saved by a newer release of smt (format {version}; this one reads up "
            f"to {FORMAT_VERSION}): upgrade smt"
        )
    if not intact:
        raise _damaged(folder, f"{MANIFEST} has changed since it was saved")
    return manifest


def _replace_model(folder: Path, manifest: bytes, arrays: dict[str, Array]) -> None:
    before = _array_files(folder)
    try:
        for name, array in arrays.items():
            with _atomic_file(folder / name) as file:
                np.lib.format.write_array_header_1_0(
                    file, np.lib.format.header_data_from_array_1_0(array)
                )
                file.write(_raw(array))  # Unlike np.save, this says why a write failed.
        with _atomic_file(folder / MANIFEST) as file:
            file.write(manifest)
    finally:
        # Ask the disk which model won: an interrupt can arrive just after the rename.
        replaced = (folder / MANIFEST).exists() and (folder / MANIFEST).read_bytes() == manifest
        for name in _array_files(folder) - (set(arrays) if replaced else before):
            with contextlib.suppress(PermissionError):  # Windows keeps a mapped file.
                (folder / name).unlink()
        (folder / _PARTIAL).unlink(missing_ok=True)


@contextlib.contextmanager
def _atomic_file(path: Path) -> Iterator[IO[bytes]]:
    partial = path.with_name(_PARTIAL)
    with partial.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def _array_files(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir() if _ARRAY_FILE.fullmatch(path.name)}


def _foreign_files(folder: Path) -> set[str]:
    """What we did not write. Hidden files, such as a file manager's, are left alone."""
    names = {path.name for path in folder.iterdir() if not path.name.startswith(".")}
    if MANIFEST in names and b'"smt_format"' in (folder / MANIFEST).read_bytes():
        return names - {MANIFEST} - _array_files(folder)
    was_interrupted = (folder / ".lock").exists()
    return names - _array_files(folder) if was_interrupted else names


def _detach(value: Any, name: str, arrays: dict[str, Array]) -> Any:
    """Move a record's arrays into `arrays`, leaving a description of each."""
    if isinstance(value, np.ndarray):
        array = np.ascontiguousarray(value)
        stem = re.sub(r"[^\w.]", "_", name[1:61], flags=re.ASCII)
        if array.dtype.hasobject:
            raise TypeError(f"{stem} holds Python objects, which a model may not")
        file = f"{stem}-{_checksum(_raw(array))}.npy"
        while file in arrays:
            file = f"_{file}"
        arrays[file] = array
        return {"$array": file, "type": str(array.dtype), "shape": list(array.shape)}
    if isinstance(value, dict):
        if not all(isinstance(key, str) and key != "$array" for key in value):
            raise TypeError(f"{name[1:]} has a key that a manifest cannot hold")
        return {key: _detach(item, f"{name}.{key}", arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_detach(item, f"{name}.{k}", arrays) for k, item in enumerate(value)]
    return value


def _attach(value: Any, folder: Path, verify: bool) -> Any:
    if isinstance(value, dict) and "$array" in value:
        return _open_array(folder, value, verify)
    if isinstance(value, dict):
        return {key: _attach(item, folder, verify) for key, item in value.items()}
    if isinstance(value, list):
        return [_attach(item, folder, verify) for item in value]
    return value


def _open_array(folder: Path, description: Record, verify: bool) -> Array:
    name = description["$array"]
    if not (match := _ARRAY_FILE.fullmatch(name)):
        raise _damaged(folder, f"{name!r} is not the name of an array")
    if not (folder / name).is_file():
        raise _damaged(folder, f"{name} is missing")
    try:
        # Copy-on-write: a read-only array is another type to Numba, which would compile again.
        array = np.asarray(np.lib.format.open_memmap(folder / name, mode="c"))
    except OSError:
        raise
    except Exception as error:  # A garbled header fails in many ways.
        raise _damaged(folder, f"{name} is cut short or is not an array") from error
    described = (description["type"], description["shape"], True)
    if (str(array.dtype), list(array.shape), array.flags.c_contiguous) != described:
        raise _damaged(folder, f"{name} has the wrong type or size")
    if (verify or array.nbytes <= VERIFIED_BYTES) and _checksum(_raw(array)) != match["checksum"]:
        raise _damaged(folder, f"{name} has changed since it was saved")
    return array


def _raw(array: Array) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def _checksum(data: bytes | memoryview) -> str:
    return f"{zlib.crc32(data):08x}"


def _as_json(value: Record) -> bytes:
    return json.dumps(value, indent=1, allow_nan=False).encode() + b"\n"


def _damaged(folder: Path, cause: str) -> ModelError:
    return ModelError(f"the model at {folder} is damaged: {cause}")
