import signal
import subprocess
import sys

import numpy as np
import pytest

import smt
from smt.base import ragged
from smt.base.shuffle import deal, joined, split
from smt.base.work import Shelf

RECORD = np.dtype([("key", "u8"), ("value", "u1")])


@pytest.fixture(autouse=True)
def _in_a_work_folder(tmp_path):
    with smt.use_work_folder(tmp_path):
        yield


def array_files(folder):
    return [path for path in folder.rglob("*") if path.is_file() and path.stat().st_size]


@pytest.mark.parametrize("size", [0, 5, 300_000])
def test_a_parcel_opens_as_it_was_put_and_only_its_arrays_are_on_disk(tmp_path, size):
    value = {"a name": (np.arange(size), np.ones(3, RECORD))}
    with Shelf() as shelf:
        parcel = shelf.put(value)
        (file,) = array_files(tmp_path)
        assert b"a name" not in file.read_bytes()
        parcel.open()["a name"][0][:] = 7  # Changes stay in the copy.
        numbers, records = parcel.open()["a name"]
    assert not any(tmp_path.iterdir())
    assert np.array_equal(numbers, np.arange(size))
    assert records.tolist() == [(1, 1)] * 3


def test_a_shelf_uses_the_disk_only_once_its_room_is_full(tmp_path):
    array = np.zeros(100)
    with Shelf(1000) as shelf:
        assert shelf.put(array).open() is array
        assert not any(tmp_path.iterdir())
        parcel = shelf.put(array)
        assert len(array_files(tmp_path)) == 1
        parcel.discard()
        assert not array_files(tmp_path)


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs kill -9")
def test_the_files_of_a_killed_job_are_removed_but_not_those_of_a_live_one(tmp_path):
    job = (
        "import os, sys, smt; from smt.base.work import Shelf\n"
        "with smt.use_work_folder(sys.argv[1]), Shelf() as shelf:\n"
        "    shelf.write([b'lost']); os.kill(os.getpid(), 9)"
    )
    (tmp_path / "mine").write_text("mine")
    with Shelf() as live:
        live.write([b"live"])
        subprocess.run([sys.executable, "-c", job, tmp_path], check=False)
        assert len(array_files(tmp_path)) == 3
        with Shelf() as later:
            later.folder()
        assert {file.read_bytes() for file in array_files(tmp_path)} == {b"mine", b"live"}


@pytest.mark.parametrize("room", [0, 1000, 10**9])
def test_a_shuffle_brings_equal_keys_together_in_their_order(room):
    random = np.random.default_rng(0)
    records = np.zeros(250, RECORD)
    records["key"] = random.choice(random.integers(2**63, size=30), len(records))
    records["value"] = range(len(records))
    with Shelf(room) as shelf:
        shards = [split(part, part["key"], 7, shelf) for part in np.split(records, [0, 90, 170])]
        partitions = [joined(shares, RECORD) for shares in deal(shards)]
    assert sum(map(len, partitions)) == len(records)
    for partition in partitions:
        assert partition.tolist() == records[np.isin(records["key"], partition["key"])].tolist()


def test_ranges_are_copied_alike_in_blocks(monkeypatch):
    monkeypatch.setattr(ragged, "BLOCK", 4)
    starts, lengths = np.array([7, 0, 3, 20, 1]), np.array([2, 0, 9, 3, 0])
    (copy,), offsets = ragged.copy_ranges([np.arange(30)], starts, lengths)
    assert copy.tolist() == [7, 8, *range(3, 12), 20, 21, 22]
    assert offsets.tolist() == [0, 2, 2, 11, 14, 14]
