import asyncio
import json
import logging
import signal
import socket
import subprocess
import sys
import urllib.error
import urllib.request
from urllib.parse import urlencode

import pytest
from starlette.exceptions import HTTPException

from smt.serve import guard, limits
from smt.serve.guard import Access, Guard
from smt.serve.server import Discreet

TOKENS = {"source": "qaa", "target": "qab"}
JSON, FORM = "application/json", "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data; boundary=b"
FILE = b'--b\r\nContent-Disposition: form-data; name="q"; filename="a"\r\n\r\nblip\r\n--b--\r\n'


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Host": "[::1"}, 403),
        ({"Host": "rebound.example", "Origin": "http://rebound.example"}, 403),
        ({"Origin": "https://site.example"}, 403),
        ({"Origin": "http://localhost.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:3000"}, 200),
        ({"Origin": "moz-extension://1234"}, 200),
        ({"Origin": "app://obsidian.md"}, 200),
    ],
)
def test_who_may_ask(server, headers, status):
    reply = server.send("POST", "/translate", urlencode({"q": "blip", **TOKENS}), headers)
    assert reply.status == status
    may_read = status == 200 and "Origin" in headers
    assert ("Access-Control-Allow-Origin" in reply.headers) == may_read


def test_an_allowed_origin_passes_the_preflight(server):
    headers = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "content-type",
    }
    for origin, status in ("chrome-extension://abc", 200), ("https://site.example", 403):
        assert (
            server.send("OPTIONS", "/translate", None, headers | {"Origin": origin}).status
            == status
        )


def test_a_star_allows_everyone():
    Access(("*",), ("*",)).check("any.example", "null")
    with pytest.raises(HTTPException, match="--allow-origin"):
        Access(hosts=("*",)).check("any.example", "https://site.example")


def test_an_oversized_body_is_refused_before_it_is_sent(server):
    with server.connect() as connection:
        connection.putrequest("POST", "/translate")
        connection.putheader("Content-Length", 10**12)
        connection.endheaders()
        response = connection.getresponse()
        assert response.status == 413
        assert "1,000,000 bytes" in json.load(response)["error"]


def test_a_client_that_sends_it_all_still_reads_the_refusal(server):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="413"):
        opener.open(f"{server.url}/translate", b"q=" + b"a" * 3_000_000)


def test_a_long_url_is_refused(server):
    assert server.send("GET", f"/health?{'a' * 60_000}").status == 200
    with server.connect() as connection:
        connection.send(b"GET /health?%b HTTP/1.0\r\n\r\n" % (b"a" * limits.MAX_HEAD_BYTES))
        assert connection.sock.recv(12) == b"HTTP/1.1 400"


def test_a_chunked_body_is_counted(server):
    assert server.send("POST", "/translate", iter([b"a" * 100_000] * 11)).status == 413


@pytest.mark.parametrize(
    ("media", "body", "message"),
    [
        (JSON, b'{"q": "blip"', "cannot parse"),
        (JSON, b"[]", "not an object"),
        (JSON, b"[" * 100_000, "cannot parse"),
        (JSON, b'{"q": "\\ud800"}', "cannot parse"),
        (JSON, b'{"q": "\xe9"}', "cannot parse"),
        (FORM, b"q=%E9", "not UTF-8"),
        (FORM, b"a&" * 3_000, "cannot parse"),
        (FORM, b'{"q": "blip"}', "Content-Type application/json"),
        ("text/xml", b"<q/>", "Content-Type application/json"),
        ("multipart/form-data", b"q", "cannot parse"),
        (MULTIPART, b"nonsense", "cannot parse"),
        (MULTIPART, FILE, "files are not taken"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_body_is_refused(server, media, body, message):
    reply = server.send("POST", "/translate", body, {"Content-Type": media})
    assert reply.status == 400
    assert message in reply.body["error"]


@pytest.mark.parametrize(
    ("parameters", "limit"),
    [
        (lambda n: {"q": [""] * n}, limits.MAX_TEXTS),
        (lambda n: {"q": "\n" * (n - 1)}, limits.MAX_LINES),
        (lambda n: {"q": "a" * n}, limits.MAX_LINE_CHARACTERS),
        (
            lambda n: {"q": ["a" * 1_000] * (n // 1_000) + ["a" * (n % 1_000)]},
            limits.MAX_CHARACTERS,
        ),
        (lambda n: {"q": "blip", "alternatives": n}, limits.MAX_ALTERNATIVES),
    ],
)
def test_limits_hold_exactly(server, parameters, limit):
    assert server.post("/translate", **parameters(limit), **TOKENS)["translatedText"]
    refusal = server.refusal("/translate", **parameters(limit + 1), **TOKENS)
    assert str(limit) in refusal.replace(",", "")


def test_no_request_names_a_file(server, models):
    assert "must be one of" in server.refusal("/explain", q="blip", model=str(models / "tokens"))
    path = models / "source.txt"
    assert server.post("/translate", q=str(path), **TOKENS) == {"translatedText": str(path)}
    assert isinstance(server.post("/classify", q=str(path), model="spam"), dict)
    for url in "/page/../app.py", "/page/%2e%2e/app.py", "/static-offline-docs/../core.py":
        assert server.send("GET", url)[:2] == (404, {"error": "Not Found"})


def answer(app, receive):
    """The status that a guarded application gives."""
    sent = []

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "headers": [], "path": "/", "raw_path": b"/", "query_string": b""}
    asyncio.run(Guard(app, Access())(scope, receive, send))
    return sent[0]["status"]


def test_a_body_that_never_comes_is_given_up(monkeypatch):
    monkeypatch.setattr(guard, "MAX_BODY_SECONDS", 0)
    monkeypatch.setattr(guard, "_DRAIN_SECONDS", 0)
    assert answer(None, asyncio.Event().wait) == 408


def test_a_fault_is_logged_without_its_message():
    async def receive():
        return {"type": "http.request", "body": b"confidential"}

    async def faulty(scope, receive, send):
        try:
            int((await receive())["body"])
        except ValueError as error:
            raise KeyError(str(error)) from error

    records, handler = [], logging.Handler()
    handler.emit = records.append
    guard.log.addHandler(handler)
    assert answer(faulty, receive) == 500
    guard.log.removeHandler(handler)
    logged = Discreet().format(*records)
    assert logged.startswith("KeyError")
    assert "in faulty" in logged
    assert "confidential" not in logged


def test_options_a_silent_log_and_a_clean_stop(serving, models):
    allowed = "--allow-host", "MT.example", "--allow-origin", "https://site.example/"
    with serving(f"fi:pt-BR={models / 'tokens'}", models / "fruit", *allowed) as server:
        started = server.log.read_text()
        assert "tokens: fi to pt-BR" in started
        names = [language["name"] for language in server.get("/languages")]
        assert names == ["Finnish", "Portuguese (pt-BR)"]
        headers = {"Host": "mt.example:8080", "Origin": "https://site.example"}
        reply = server.send("POST", "/translate?q=blip+secret&source=fi&target=pt", None, headers)
        assert reply.body == {"translatedText": "uno secret"}
        assert (
            server.refusal("/translate", q="a", source="xx", target="pt") == "xx is not supported"
        )
        server.post("/classify", q={"colour": "secret", "grams": 1, "secret": "secret"})
        server.refusal("/classify", q={"colour": "red", "grams": "secret"})
        server.send("GET", "/secret?secret")
        server.send("POST", "/translate", b"secret", {"Content-Type": MULTIPART})
        with server.connect() as connection:
            connection.send(b"secret\r\n\r\n")
            assert connection.sock.recv(12) == b"HTTP/1.1 400"
        server.process.send_signal(signal.SIGINT)
        assert server.process.communicate()[0] == b""
        assert server.process.returncode == 0
        assert server.log.read_text() == started


def test_a_port_in_use_is_named(cli, models):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        message = cli.error("serve", models / "tokens", "--port", port)
    assert f"port {port}" in message
    assert "--port" in message


def test_without_the_extra_the_install_command_is_named():
    program = "import sys; sys.modules['fastapi'] = None; from smt.cli.main import main; main()"
    command = [sys.executable, "-c", program, "serve", "model"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert 'pip install ".[serve]"' in result.stderr
    assert len(result.stderr.splitlines()) == 1
