"""Our threads each multiply their own small matrices, and BLAS's threads would only fight them."""

import contextlib
import functools
import threading
from collections.abc import Iterator
from typing import Any

# The limit is the whole process's, so the first user sets it and the last one lifts it.
_lock, _limit, _users = threading.Lock(), contextlib.ExitStack(), 0


@contextlib.contextmanager
def one_blas_thread() -> Iterator[None]:
    global _users
    with _lock:
        if _users == 0:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _limit.close()


@functools.cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
