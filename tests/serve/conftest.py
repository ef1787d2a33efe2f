import contextlib
import http.client
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pytest

import smt

MARKUP = "<img/src=x/onerror=window.broken=1>"
SCRIPT = "</span><script>window.broken=1</script>"


class Reply(NamedTuple):
    status: int
    body: Any
    headers: Any


@dataclass
class Server:
    process: subprocess.Popen
    url: str
    log: Path

    def connect(self):
        return contextlib.closing(http.client.HTTPConnection(self.url.removeprefix("http://")))

    def send(self, method, path, body=None, headers=None):
        with self.connect() as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            text = response.read().decode()
        is_json = "json" in response.headers.get("Content-Type", "")
        return Reply(response.status, json.loads(text) if is_json else text, response.headers)

    def get(self, path):
        return self.send("GET", path).body

    def post(self, path, status=200, **parameters):
        reply = self.send(
            "POST", path, json.dumps(parameters), {"Content-Type": "application/json"}
        )
        assert reply.status == status, reply.body
        return reply.body

    def refusal(self, path, **parameters):
        body = self.post(path, 400, **parameters)
        assert list(body) == ["error"]
        return body["error"]


@pytest.fixture(scope="session")
def markup():
    """Two words of the `tokens` translator, which are also the labels of `spam`."""
    return MARKUP, SCRIPT


@pytest.fixture(scope="session")
def models(tmp_path_factory, sample):
    """A folder of models. `tokens` is pretokenised, and does not know its languages."""
    folder = tmp_path_factory.mktemp("served")
    smt.train([sample / "train.ja", sample / "train.en"], output=folder / "ja-en")
    pairs = [("zork", MARKUP), ("zork", MARKUP), ("zork", SCRIPT), ("blip", "uno"), ("glug", "dos")]
    pairs += [("blip glug", "uno dos"), ("blip zork", f"uno {MARKUP}"), ("glug blip", "dos uno")]
    sides = [folder / "source.txt", folder / "target.txt"]
    for path, lines in zip(sides, zip(*pairs, strict=True), strict=True):
        path.write_text("\n".join(lines))
    smt.train(sides, output=folder / "tokens", pretokenized=True)
    texts = ["win cash now", "free cash prize", "see you at noon", "lunch at noon tomorrow"]
    spam = smt.Classifier(smoothing=1).fit(texts, [MARKUP, MARKUP, SCRIPT, SCRIPT])
    spam.save(folder / "spam")
    rows = {
        "colour": ["red", "red", "green", "green"] * 2,
        "grams": [5.0, 7, 150, 170, 6, 8, 160, 180],
    }
    kinds = {"colour": "category", "grams": "number"}
    fruit = smt.Classifier(smoothing=1, kinds=kinds).fit(
        rows, ["cherry", "cherry", "pear", "pear"] * 2
    )
    fruit.save(folder / "fruit")
    return folder


@pytest.fixture(scope="session")
def serving(cli, tmp_path_factory):
    """Runs `smt serve` on a free port for the body of a `with` statement."""

    @contextlib.contextmanager
    def serve(*arguments):
        log = tmp_path_factory.mktemp("log") / "stderr"
        command = [*cli.prefix, "serve", *map(str, arguments), "--port", "0"]
        with (
            log.open("wb") as errors,
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process,
        ):
            try:
                announced = process.stdout.readline().decode()
                assert announced.startswith("Serving on http://127.0.0.1:"), log.read_text()
                yield Server(process, announced.split()[-1], log)
            finally:
                process.kill()

    return serve


@pytest.fixture(scope="session")
def server(serving, models):
    with serving(*(models / name for name in ("ja-en", "tokens", "spam", "fruit"))) as running:
        yield running
        assert "File " not in running.log.read_text(), "a request raised an exception"
