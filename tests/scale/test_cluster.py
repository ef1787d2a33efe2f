"""A real Dask scheduler and two worker processes, all on loopback."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

import smt
from smt.base.shards import map_shards
from smt.cli.main import smt as commands

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
PATIENCE = 600  # In seconds. It only keeps a broken test from hanging.


@contextlib.contextmanager
def running(program, *arguments):
    command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *LOOPBACK, *arguments]
    with subprocess.Popen(command) as process:
        try:
            yield process
        finally:
            process.kill()


def address_in(file):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError, ValueError):
            return json.loads(file.read_text())["address"]
        time.sleep(0.05)
    raise TimeoutError("the scheduler did not start")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    with running("scheduler", "--port", "0", "--scheduler-file", folder / "scheduler"):
        address = address_in(folder / "scheduler")
        options = (
            "--nthreads",
            "1",
            "--no-nanny",
            "--memory-limit",
            "0",
            "--local-directory",
            folder,
        )
        with running("worker", address, *options), running("worker", address, *options):
            yield address


@pytest.fixture(scope="module")
def client(address):
    with distributed.Client(address, set_as_default=False, timeout=PATIENCE) as client:
        client.wait_for_workers(2, PATIENCE)
        yield client


def command(*arguments):
    result = CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def test_shards_run_in_other_processes_and_come_back_in_order(client, tmp_path):
    with smt.use_cluster(client), smt.use_work_folder(tmp_path):
        numbers, processes = zip(*map_shards(lambda k: (k, os.getpid()), range(30)), strict=True)
    assert numbers == tuple(range(30))
    assert os.getpid() not in processes
    assert not any(tmp_path.iterdir())
    assert client.status == "running"


def test_an_error_on_a_worker_is_raised_here_and_leaves_no_files(client, tmp_path):
    with smt.use_cluster(client), smt.use_work_folder(tmp_path):
        with pytest.raises(smt.InputError, match="no words to train"):
            list(map_shards(smt.NgramModel.train, [[""]] * 9))
        assert not any(tmp_path.iterdir())


def test_a_worker_that_lacks_the_work_folder_or_our_release_is_explained(client, monkeypatch):
    monkeypatch.setattr("smt.base.work.Shelf.write", lambda shelf, _: shelf.folder() / "unseen")
    with smt.use_cluster(client), pytest.raises(smt.SmtError, match="every worker has at the same"):
        list(map_shards(abs, range(2)))
    monkeypatch.setattr("smt.base.cluster.__version__", "0.0.0")
    with pytest.raises(smt.SmtError, match=r"needs smt 0\.0\.0"), smt.use_cluster(client):
        pass


def test_an_address_with_no_scheduler_is_refused():
    with socket.socket() as ours, dask.config.set({"distributed.comm.timeouts.connect": 0.2}):
        ours.bind(("127.0.0.1", 0))
        for address in f"tcp://127.0.0.1:{ours.getsockname()[1]}", "":
            with pytest.raises(smt.InputError, match="Dask"), smt.use_cluster(address):
                pass


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "smt.base.cluster", None)
    with pytest.raises(smt.MissingExtraError, match="cluster extra"), smt.use_cluster("unused"):
        pass


def test_training_gives_the_same_bytes_as_threads(client, train, threaded, tmp_path):
    with smt.use_cluster(client):
        assert train(tmp_path) == threaded


def test_commands_print_the_same_as_on_threads(
    address, client, texts, sample, model, threaded, tmp_path
):
    (tmp_path / "terms.tsv").write_text("私\tyours truly\n", encoding="utf-8")
    decode = "decode", model, sample / "test.ja"
    for arguments in [
        decode,
        (*decode, "--nbest", 2, "--glossary", tmp_path / "terms.tsv"),
        ("align", *texts, "--sample", 1500),
        ("align", *texts, "--method", "hmm", "--scores"),
    ]:
        assert command(*arguments, "--cluster", address) == command(*arguments)
    translator = smt.load(model)
    with smt.use_cluster(client):
        spread = translator.translate_all(sample / "train.ja")
    assert spread == translator.translate_all(sample / "train.ja")


def test_a_worker_killed_midway_changes_nothing(client, train, threaded, tmp_path):
    """This comes last, as it leaves one worker. Whichever is first to count phrases dies."""
    marker = tmp_path / "killed"

    def sabotage():
        from smt.channels.phrases import table

        collapse = table.collapse

        def collapse_or_die(*arguments):
            with contextlib.suppress(FileExistsError):
                marker.touch(exist_ok=False)
                os.kill(os.getpid(), 9)
            return collapse(*arguments)

        table.collapse = collapse_or_die

    client.run(sabotage)
    with smt.use_cluster(client):
        assert train(tmp_path / "model") == threaded
    assert marker.exists()
    assert len(client.nthreads()) == 1
