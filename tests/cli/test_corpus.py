import gzip
import hashlib
import json
import re
import shlex
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from smt.text.catalogue import bundled, read_catalogue

SERVED = {"a.de.gz": gzip.compress("Äpfel\n".encode()), "a.en": b"apples\n"}


@pytest.fixture
def url(tmp_path, monkeypatch):
    """A server on the loopback interface that has the SERVED files."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name, content in SERVED.items():
        (tmp_path / name).write_bytes(content)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def get_toy(tmp_path, url):
    """The arguments that fetch a corpus from that server into `out`."""
    german, english = (hashlib.sha256(content).hexdigest() for content in SERVED.values())
    (tmp_path / "toy.toml").write_text(f"""
        [toy]
        description = "Toy"
        languages = ["de", "en"]
        pretokenized = true
        licence = "CC0"
        credit = "Nobody"
        url = "{url}"
        files."train.de" = {{ path = "a.de.gz", sha256 = "{german}" }}
        files."train.en" = {{ path = "a.en", sha256 = "{english}" }}
    """)
    return "corpus", "get", "toy", "--catalogue", tmp_path / "toy.toml", "-o", tmp_path / "out"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_a_download_is_unpacked_and_can_be_repeated(cli, get_toy, tmp_path):
    out = tmp_path / "out"
    command = shlex.split(cli(*get_toy))
    assert command[:4] == ["smt", "train", str(out / "train.de"), str(out / "train.en")]
    assert command[4:] == ["-o", "toy-model", "--pretokenized"]
    (out / "train.en").unlink()
    cli(*get_toy)
    assert contents(out) == {"train.de": "Äpfel\n".encode(), "train.en": b"apples\n"}


def test_a_different_file_is_never_overwritten(cli, get_toy, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/train.en").write_bytes(b"mine")
    assert "train.en already exists" in cli.error(*get_toy)
    assert contents(tmp_path / "out") == {"train.en": b"mine"}


def test_a_wrong_checksum_leaves_nothing(cli, get_toy, tmp_path):
    (tmp_path / "a.en").write_bytes(b"pears\n")
    assert "a.en does not match its checksum" in cli.error(*get_toy)
    assert not (tmp_path / "out").exists()


def test_a_refused_connection(cli, get_toy, tmp_path, url):
    with socket.socket() as deaf:  # Bound, so that the port is ours, but not listening.
        deaf.bind(("127.0.0.1", 0))
        edit(tmp_path / "toy.toml", url, f"http://127.0.0.1:{deaf.getsockname()[1]}/")
        assert re.search(r"cannot download \S+: .*refused", cli.error(*get_toy))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"a.en"', '"absent"', "404"),
        ("[toy]", "[other]", "no corpus called 'toy'; choose from other"),
        ("[toy]", "[toy", "not a catalogue"),
        ("sha256", "md5", "'sha256' is missing"),
        ('"train.en"', '"../train.en"', "not a plain file name"),
    ],
)
def test_faults_in_a_catalogue(cli, get_toy, tmp_path, old, new, message):
    edit(tmp_path / "toy.toml", old, new)
    assert message in cli.error(*get_toy)


def test_the_sample_goes_in_a_folder_of_its_name(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "--dev sample/dev.ja sample/dev.en" in cli("corpus", "get", "sample")
    names = [f"{part}.{code}" for part in ("train", "dev", "test") for code in ("ja", "en")]
    expected = {name: (bundled("sample") / name).read_bytes() for name in names}
    assert contents(tmp_path / "sample") == expected


def test_the_list_gives_licence_and_credit(cli):
    entries = [json.loads(line) for line in cli("corpus", "list", "--json").splitlines()]
    assert {"sample", "multi30k", "tanaka"} <= {entry["name"] for entry in entries}
    text = cli("corpus", "list")
    assert all(entry["credit"] in text and entry["licence"] in text for entry in entries)


def test_checksums_are_those_of_the_real_files(data, sample):
    entries = read_catalogue(sample.parent / "catalogue.toml")
    for file in entries["multi30k"].files.values():
        real = data / "multi30k/raw" / file.url.rpartition("/")[2]
        assert hashlib.sha256(real.read_bytes()).hexdigest() == file.sha256
