"""`map_shards` on Dask. Dask schedules the tasks, and runs again those of a worker that dies.

Arrays travel through the work folder, which all machines share: a task and its result are parcels,
so Dask carries only their outlines, and workers on one machine share the pages of what they map.
"""

import contextlib
import ctypes
import functools
import io
import os
import pkgutil
import platform
import threading
import uuid
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker
from numba.core.dispatcher import Dispatcher

from smt import __version__
from smt.base.errors import InputError, SmtError
from smt.base.parallel import use_threads
from smt.base.progress import log
from smt.base.work import Parcel, Shelf

_AHEAD = 3  # Tasks for each of the workers' threads.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3

# On a worker: the function of the latest map, which its tasks share.
_opened: dict[str, Callable[[Any], Any]] = {}
_opening = threading.Lock()


@contextlib.contextmanager
def connected(cluster: Any) -> Iterator[Client]:
    """A client whose workers have been checked."""
    with contextlib.ExitStack() as stack:
        client = cluster if isinstance(cluster, Client) else stack.enter_context(_connect(cluster))
        with _explained():
            _check_workers(client)
        yield client
        with contextlib.suppress(OSError):
            client.run(_forget, on_error="ignore")


def map_on_cluster[Shard, Result](
    client: Client, function: Callable[[Shard], Result], shards: Iterable[Shard]
) -> Iterator[Result]:
    pending: deque[tuple[Any, Parcel[Shard]]] = deque()
    with Shelf() as shelf:
        name, shared = uuid.uuid4().hex, shelf.put(function, _dumps)
        with _explained():
            ahead = _AHEAD * max(sum(client.nthreads().values()), 1)
        try:
            for number, shard in enumerate(shards):
                parcel = shelf.put(shard, _dumps)
                task = functools.partial(_run, __version__, name, shared, parcel, shelf)
                with _explained():
                    future = client.submit(task, key=(f"smt-{name}", number), priority=-number)
                pending.append((future, parcel))
                if len(pending) > ahead:
                    yield _collect(*pending.popleft())
            while pending:
                yield _collect(*pending.popleft())
        finally:
            for future, _ in pending:
                future.release()


def _connect(address: object) -> Client:
    if not (isinstance(address, str) and address.strip()):  # Dask would start a cluster itself.
        raise InputError("a cluster is a Dask client, or an address such as tcp://10.0.0.1:8786")
    try:
        return Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error


def _check_workers(client: Client) -> None:
    def version() -> str:  # Sent whole, as a worker may have no smt to find it in.
        import smt

        return smt.__version__

    versions = client.run(version, on_error="return")
    if not versions:
        log.warning("The cluster has no workers yet; waiting for one.")
    for worker, found in versions.items():
        if isinstance(found, str | ImportError) and found != __version__:
            raise SmtError(f"the worker at {worker} needs smt {__version__}: found {found}")


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        raise SmtError("one shard has killed several workers; give them more memory") from error
    except (CancelledError, OSError) as error:
        raise SmtError("the connection to the cluster was lost") from error


def _collect(future: Any, shard: Parcel[Any]) -> Any:
    with _explained():
        parcel: Parcel[Any] = future.result()
    result = parcel.open()
    shard.discard()
    parcel.discard()
    return result


def _run(
    version: str, name: str, function: Parcel[Any], shard: Parcel[Any], shelf: Shelf
) -> Parcel[Any]:
    """One task, on a worker."""
    if version != __version__:
        raise SmtError(f"a worker needs smt {version}: found {__version__}")
    try:
        with _opening:
            if name not in _opened:
                _opened.clear()
                _keep_freed_memory(True)
                _opened[name] = function.open()
            opened = _opened[name]
        with use_threads(1):
            return shelf.put(opened(shard.open()), _dumps)
    except OSError as error:
        raise SmtError(
            f"a worker cannot read the work folder {shelf.folder().parent}: {error.strerror}; "
            "choose with --work a folder that every worker has at the same path"
        ) from error


def _forget() -> None:
    _opened.clear()
    _keep_freed_memory(False)


def _keep_freed_memory(is_working: bool) -> None:
    """Dask has glibc give back each freed array at once, and a third of a shard's time then goes
    on page faults. While we work, the thresholds are those that glibc would rise to by itself."""
    chosen = os.environ.get("MALLOC_TRIM_THRESHOLD_", "")
    if chosen.isdigit() and platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_TRIM_THRESHOLD, 64 << 20 if is_working else int(chosen))
        mallopt(_M_MMAP_THRESHOLD, 32 << 20 if is_working else 128 << 10)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A kernel goes by name, or it would compile again. Caches stay behind."""
        if isinstance(value, Dispatcher):
            return pkgutil.resolve_name, (f"{value.py_func.__module__}:{value.py_func.__name__}",)
        if isinstance(value, weakref.WeakKeyDictionary):
            return weakref.WeakKeyDictionary, ()
        if cached := _cached_properties(type(value)):  # type: ignore[arg-type]
            state = {name: item for name, item in vars(value).items() if name not in cached}
            return object.__new__, (type(value),), state
        return super().reducer_override(value)


@functools.cache
def _cached_properties(kind: type) -> set[str]:
    members = (item for base in kind.__mro__ for item in vars(base).items())
    ours = str(kind.__module__).startswith("smt.")
    return {name for name, item in members if ours and isinstance(item, functools.cached_property)}


def _dumps(value: object, **options: Any) -> bytes:
    stream = io.BytesIO()
    _Pickler(stream, **options).dump(value)
    return stream.getvalue()
