"""Listening, and a log that holds nothing that a user sent."""

import gc
import logging
import socket
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace

import uvicorn

from smt.base.errors import InputError
from smt.base.progress import log
from smt.serve.app import create_app
from smt.serve.guard import Access, is_local
from smt.serve.limits import MAX_CONNECTIONS, MAX_HEAD_BYTES
from smt.serve.models import Models

_SHUTDOWN_SECONDS = 3


class Discreet(logging.Formatter):
    """Says what failed and where in the code. A message might quote a request, so none is kept."""

    def format(self, record: logging.LogRecord) -> str:
        kind, _, frames = record.exc_info or (None, None, None)
        heading = f"{kind.__name__ if kind else 'Error'} in {record.name}, line {record.lineno}"
        return "".join([f"{heading}\n", *traceback.format_tb(frames)]).rstrip()


def serve(
    folders: Sequence[str], host: str, port: int, access: Access, announce: Callable[[str], None]
) -> None:
    """Serve until interrupted. `announce` is given the URL once requests will be answered."""
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        if not is_local(address):
            log.warning("Anyone who can reach this port may use the models; there is no password.")
            access = replace(access, hosts=access.hosts or ("*",))
        models = Models.load(folders)
        _describe(models)
        config = uvicorn.Config(
            create_app(models, replace(access, hosts=(*access.hosts, host))),
            http="h11",  # It gives up on a head that never ends.
            h11_max_incomplete_event_size=MAX_HEAD_BYTES,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            limit_concurrency=MAX_CONNECTIONS,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        config.load()
        log_discreetly()
        gc.freeze()  # Or each full collection would stop to walk all that Numba has loaded.
        announce(f"http://{f'[{address}]' if ':' in address else address}:{port}")
        uvicorn.Server(config).run([listener])


def log_discreetly() -> None:
    """From now on only errors are logged, whichever library reports them."""
    handler = logging.StreamHandler()
    handler.setLevel(logging.ERROR)
    handler.setFormatter(Discreet())
    logging.captureWarnings(True)
    logging.getLogger().handlers = [handler]
    log.handlers, log.propagate = [], True


def _listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found)  # IPv4 first.
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"cannot listen on {host} port {port}: {cause}; give another --port or --host"
        ) from error
    # Connections inherit this. Without it a response's body waits 40 ms behind its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _describe(models: Models) -> None:
    for name, pair in models.pairs.items():
        tokens = ", tokenised text" * pair.translator.source.pretokenized
        log.info("%s: %s to %s%s", name, pair.source.code, pair.target.code, tokens)
        if not (pair.source.is_known and pair.target.is_known):
            log.info("  It does not know its languages. To name them, serve it as de:en=FOLDER.")
    for name, classifier in models.classifiers.items():
        log.info("%s: a classifier with %d labels", name, len(classifier.classes_))
