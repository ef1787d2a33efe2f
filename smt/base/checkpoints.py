"""The finished stages of a long job, kept so that an interrupted run can go on from them."""

import hashlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from smt import __version__
from smt.base import storage
from smt.base.errors import ModelError
from smt.base.progress import log, stage
from smt.base.storage import PathLike, Record

_FOLDER = ".training"  # Hidden, so that the folder around it still counts as a model's.


def folder_in(model_folder: PathLike | None) -> Path | None:
    """Where a job keeps its files until its model is saved."""
    return None if model_folder is None else Path(model_folder, _FOLDER)


class Checkpoints:
    """Stages are reused only by a job with the same `inputs`. With no folder, none are kept."""

    def __init__(self, model_folder: PathLike | None, inputs: Iterable[object]) -> None:
        self._folder = folder_in(model_folder)
        digest = hashlib.sha256(__version__.encode())
        for item in inputs if self._folder else ():
            digest.update(item.data if isinstance(item, np.ndarray) else ascii(item).encode())
        self._job = digest.hexdigest()

    def stage[Result](
        self,
        name: str,
        compute: Callable[[], Result],
        to_record: Callable[[Result], Record],
        from_record: Callable[[Record], Result],
    ) -> Result:
        """The result of `compute`, or the one that an earlier run of this job left."""
        folder = self._folder and self._folder / name.lower().replace(" ", "-")
        try:
            if folder and folder.exists():
                result = storage.load(folder, {self._job: from_record}, verify=True)
                log.info("%s: resumed", name)
                return result
        except ModelError:
            pass  # Another job's, or cut short.
        with stage(name):
            result = compute()
            if folder:
                shutil.rmtree(folder, ignore_errors=True)
                storage.save(folder, self._job, to_record(result))
        return result

    def record(self, name: str, compute: Callable[[], Record]) -> Record:
        """`stage`, for a result that is a record already."""
        return self.stage(name, compute, lambda record: record, lambda record: record)

    def clear(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
