"""Putting a catalogued corpus in a folder, as plain text that is ready to train on."""

import filecmp
import logging
import os
import shutil
import tempfile
from pathlib import Path

from smt.base.errors import InputError
from smt.base.progress import log
from smt.text.catalogue import Entry, RemoteFile, bundled, find_entry


def get_corpus(corpus: str | Entry, folder: str | os.PathLike[str] | None = None) -> Path:
    """Write train.de, dev.de and so on into a folder, by default ./NAME, and return it.

    Nothing is written until every file has arrived whole, and no file is ever overwritten.
    """
    entry = find_entry(corpus) if isinstance(corpus, str) else corpus
    folder = Path(entry.name if folder is None else folder)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"cannot put {entry.name} in {folder}: it is not a folder")
    with tempfile.TemporaryDirectory() as staging:
        files = (_download_all if entry.files else _unpack_bundled)(entry, Path(staging))
        _install(files, folder)
    return folder


def _download_all(entry: Entry, staging: Path) -> dict[str, Path]:
    return {name: _download(remote, staging / name) for name, remote in entry.files.items()}


def _unpack_bundled(entry: Entry, staging: Path) -> dict[str, Path]:
    if not bundled(entry.name).is_dir():
        raise InputError(f"the catalogue lists no files for {entry.name}")
    for file in bundled(entry.name).iterdir():
        if file.name.rpartition(".")[2] in entry.languages:
            (staging / file.name).write_bytes(file.read_bytes())
    return {path.name: path for path in sorted(staging.iterdir())}


def _download(remote: RemoteFile, scratch: Path) -> Path:
    import pooch
    import requests

    log.info("Downloading %s", remote.url)
    pooch.get_logger().setLevel(logging.WARNING)  # It would name our temporary files.
    suffix = Path(remote.url).suffix
    unpack = pooch.Decompress() if suffix in (".gz", ".bz2", ".xz") else None
    checksum, downloader = f"sha256:{remote.sha256}", pooch.HTTPDownloader(chunk_size=1 << 16)
    try:
        path = pooch.retrieve(remote.url, checksum, f"file{suffix}", scratch, unpack, downloader)
    except requests.RequestException as error:
        raise InputError(f"cannot download {remote.url}: {_root_cause(error)}") from error
    except ValueError as error:
        raise InputError(
            f"{remote.url} does not match its checksum: it was damaged on the way or has changed"
        ) from error
    return Path(path)


def _root_cause(error: BaseException) -> str:
    """Connection refused, say, without the three layers that are wrapped around it."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return getattr(error, "strerror", None) or str(error)


def _install(files: dict[str, Path], folder: Path) -> None:
    present = [name for name in files if os.path.lexists(folder / name)]
    for name in present:
        if not (folder / name).is_file() or not filecmp.cmp(files[name], folder / name, False):
            raise InputError(
                f"{folder / name} already exists and is different; move it or choose another folder"
            )
    folder.mkdir(parents=True, exist_ok=True)
    # A copy that is cut short must not be left under a corpus file's name.
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as partial:
        for name in files.keys() - present:
            shutil.copyfile(files[name], Path(partial, name)).replace(folder / name)
