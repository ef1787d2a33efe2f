"""What every request passes through: who may ask, how much they may send, and how errors look.

A browser lets any site send requests to a loopback port. A site that does so under its own name
shows it in `Origin`; one that has pointed its name at this machine (DNS rebinding) shows it in
`Host`. Programs send no `Origin`, and extensions and desktop apps send one that is no website's.
"""

import asyncio
import contextlib
import ipaddress
import logging
from dataclasses import dataclass
from itertools import chain
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from smt.serve.limits import MAX_BODY_BYTES, MAX_BODY_SECONDS, MAX_HEAD_BYTES, require_at_most

log = logging.getLogger(__name__)

_DRAIN_SECONDS, _DRAIN_PAUSE = 5.0, 0.002
_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; script-src 'self'"
)


@dataclass(frozen=True)
class Access:
    """Whom to answer besides this machine's own names and pages. `*` is everyone."""

    hosts: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()

    def check(self, host: str, origin: str | None) -> None:
        if not self._knows_host(_hostname(f"//{host}")):
            raise HTTPException(403, "This host name is not served; see smt serve --allow-host")
        if origin is not None and not self._knows_origin(origin.lower(), host.lower()):
            raise HTTPException(403, "This site may not call here; see smt serve --allow-origin")

    def _knows_host(self, name: str) -> bool:
        """An address cannot have been rebound."""
        allowed = {"*" if host == "*" else _hostname(f"//{host}") for host in self.hosts}
        return is_local(name) or _address(name) is not None or not allowed.isdisjoint(("*", name))

    def _knows_origin(self, origin: str, host: str) -> bool:
        if not {"*", origin}.isdisjoint(one.lower().rstrip("/") for one in self.origins):
            return True
        scheme, _, place = origin.partition("://")
        if scheme not in ("http", "https"):
            return bool(place)  # Any site can get the origin `null`, from a sandboxed frame.
        return place == host or is_local(_hostname(origin))


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        try:
            self.access.check(headers.get("host", "localhost"), headers.get("origin"))
            head = [scope["raw_path"], scope["query_string"], *chain(*scope["headers"])]
            require_at_most(sum(map(len, head)), MAX_HEAD_BYTES, "bytes in the URL and headers")
            _require_size(int(headers.get("content-length", 0)))
            body = await _read(receive)
            await self.app(scope, _replaying(body, receive), _securing(send, scope["path"]))
        except HTTPException as error:
            await _refuse(error, receive, send)
        except ClientDisconnect:
            pass
        except Exception:
            log.exception("A request failed")
            await error_response(HTTPException(500, "Internal server error"))(scope, receive, send)


def error_response(error: HTTPException) -> JSONResponse:
    """LibreTranslate's shape. A message may quote the request, whatever characters it had."""
    message = error.detail.encode(errors="replace").decode()
    return JSONResponse({"error": message}, error.status_code, error.headers)


def is_local(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name.rpartition(".")[2] == "localhost"


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(name)
    return None


def _hostname(url: str) -> str:
    with contextlib.suppress(ValueError):
        return (urlsplit(url).hostname or "").rstrip(".")
    return ""


def _require_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise HTTPException(413, f"Invalid request: the body is over {MAX_BODY_BYTES:,} bytes")


async def _read(receive: Receive) -> bytes:
    body, more = bytearray(), True
    try:
        async with asyncio.timeout(MAX_BODY_SECONDS):
            while more:
                if (message := await receive())["type"] == "http.disconnect":
                    raise ClientDisconnect
                body += message.get("body", b"")
                _require_size(len(body))
                more = message.get("more_body", False)
    except TimeoutError:
        raise HTTPException(408, f"The body took over {MAX_BODY_SECONDS:g} seconds") from None
    return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _securing(send: Send, path: str) -> Send:
    # Swagger UI starts from a script in its page, which holds nothing from users or models.
    policy = _POLICY + " 'unsafe-inline'" * (path == "/docs")
    added = [
        (b"content-security-policy", policy.encode()),
        (b"x-content-type-options", b"nosniff"),
        (b"cache-control", b"no-store"),
    ]

    async def secured(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [*message["headers"], *added]
        await send(message)

    return secured


async def _refuse(error: HTTPException, receive: Receive, send: Send) -> None:
    """Answer at once, but close later: a client that is still sending would see only a reset."""
    response = error_response(error)
    headers = [*response.raw_headers, (b"connection", b"close")]
    if error.status_code != 403:
        headers.append((b"access-control-allow-origin", b"*"))
    await send({"type": "http.response.start", "status": error.status_code, "headers": headers})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_DRAIN_SECONDS):
            while (await receive()).get("more_body"):
                await asyncio.sleep(_DRAIN_PAUSE)  # The event loop is for other requests.
    await send({"type": "http.response.body"})
