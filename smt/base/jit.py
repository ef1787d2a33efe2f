"""The two decorators that compile code: `kernel`, and `step` for the pieces it is built from.

Numba's own cache looks only at the file that a function is in, so it runs stale code after an
edit to a callee elsewhere, and it ignores NUMBA_BOUNDSCHECK. Ours is keyed on both.
"""

import contextlib
import functools
import hashlib
import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
from numba.core import caching
from numba.core.runtime import rtsys
from numba.extending import register_jitable

# Blanket fastmath assumes that there are no infinities, and log(0) is one.
_REORDER = {"reassoc", "contract", "nsz", "arcp"}
_IMPORT = re.compile(rb"^from ([\w.]+) import ", re.MULTILINE)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, fastmath=False)(
        function
    )
    if not numba.config.DISABLE_JIT:
        with contextlib.suppress(RuntimeError):  # No folder is writable: compile in each process.
            compiled._cache = _SourceKeyedCache(function)
    return cast(Function, compiled)


def step[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function into the kernels that call it. To Python it stays a plain function.

    A step counts no references, which makes slices and tuples of arrays free inside it. In return
    it may neither allocate nor return an array.
    """
    return _compile_step(function, fastmath=False)


def vector_step[Function: Callable[..., Any]](function: Function) -> Function:
    """A `step` whose floating-point sums may be reordered, so that its loops vectorise."""
    return _compile_step(function, fastmath=_REORDER)


def _compile_step[Function: Callable[..., Any]](
    function: Function, fastmath: bool | set[str]
) -> Function:
    register = register_jitable(
        forceinline=True, error_model="numpy", fastmath=fastmath, _nrt=False, no_cfunc_wrapper=True
    )
    return cast(Function, register(function))


class _SourceKeyedCache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        suffix = "-checked" if numba.config.BOUNDSCHECK else ""
        digest = _digest(Path(function.__code__.co_filename), function.__module__)
        self._cache_file = caching.IndexDataCacheFile(
            cache_path=self._cache_path,
            filename_base=self._impl.filename_base + suffix,
            source_stamp=digest,
        )
        # Numba compares versions before it reads an index, whose types may since have moved.
        self._cache_file._version = numba.__version__, digest

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would import its whole compiler here. Cached code needs only the allocator.
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            if loaded := self._load_overload(sig, target_context):
                return loaded
        _announce_compilation()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # A full disk must not stop the job itself.
            super().save_overload(sig, data)


@functools.cache
def _announce_compilation() -> None:
    logging.getLogger(__name__).info("Compiling kernels for this machine; later runs skip this.")


@functools.cache
def _digest(file: Path, module: str) -> str:
    """A hash of a module's source and of every module in its package that it imports from."""
    root = file.parents[module.count(".")]
    files = [file]
    for current in files:
        files += [path for path in _imported_files(current, root) if path not in files]
    return hashlib.sha256(b"".join(map(_source, files))).hexdigest()


@functools.cache
def _imported_files(file: Path, root: Path) -> list[Path]:
    names = dict.fromkeys(name.decode() for name in _IMPORT.findall(_source(file)))
    paths = (root / f"{name.replace('.', '/')}.py" for name in names)
    return [path for path in paths if path.is_file()]


@functools.cache
def _source(file: Path) -> bytes:
    return file.read_bytes()
