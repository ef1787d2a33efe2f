import errno
import json
import os

import numpy as np
import pytest

from smt import ModelError
from smt.base import storage


def save(folder, value=1):
    storage.save(folder, "toy", {"name": "é", "parts": [np.full(100, value), np.zeros((0, 2))]})


def load(folder, **options):
    return storage.load(folder, {"toy": dict}, **options)


def largest(folder):
    return max(folder.glob("*.npy"), key=lambda path: path.stat().st_size)


def test_a_record_comes_back_with_its_arrays_mapped(tmp_path):
    save(tmp_path / "a/b")
    record = load(tmp_path / "a/b")
    assert record["name"] == "é"
    assert record["parts"][0].tolist() == [1] * 100
    assert record["parts"][1].shape == (0, 2)
    assert isinstance(record["parts"][0].base, np.memmap)


def test_saving_over_a_model_leaves_only_the_new_one(tmp_path):
    save(tmp_path / "twice", 1)
    old = load(tmp_path / "twice")
    save(tmp_path / "twice", 2)
    save(tmp_path / "once", 2)
    twice, once = (
        {p.name: p.read_bytes() for p in (tmp_path / n).iterdir()} for n in ("twice", "once")
    )
    assert twice == once
    assert old["parts"][0].sum() == 100


@pytest.mark.parametrize("writes", range(3))
@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_model_whole(tmp_path, monkeypatch, writes, failure):
    save(tmp_path, 1)
    before, allowed = sorted(tmp_path.iterdir()), iter(range(writes))

    def fsync(descriptor):
        if next(allowed, None) is None:
            raise failure

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises((ModelError, KeyboardInterrupt)):
        save(tmp_path, 2)
    assert sorted(tmp_path.iterdir()) == before
    assert load(tmp_path)["parts"][0][0] == 1


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json", "data-0123abcd.npy"])
def test_a_folder_of_other_files_is_refused(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ModelError, match=f"holds other files, such as {name}"):
        save(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def cut(path):
    path.write_bytes(path.read_bytes()[:-20])


def flip(path):
    path.write_bytes(path.read_bytes()[:-1] + b"\x01")


def edit(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: largest(folder).unlink(), "npy is missing"),
        (lambda folder: cut(largest(folder)), "npy is cut short"),
        (lambda folder: flip(largest(folder)), "npy has changed"),
        (lambda folder: cut(folder / "manifest.json"), "manifest.json is cut short"),
        (lambda folder: (folder / "manifest.json").unlink(), "has no manifest.json"),
        (lambda folder: edit(folder, model={}), "manifest.json has changed"),
        (lambda folder: edit(folder, smt_format=99), "newer release"),
    ],
)
def test_damage_is_named(tmp_path, damage, message):
    save(tmp_path)
    damage(tmp_path)
    with pytest.raises(ModelError, match=message):
        load(tmp_path)


def test_large_arrays_are_checked_only_on_request(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "VERIFIED_BYTES", 10)
    save(tmp_path)
    flip(largest(tmp_path))
    assert load(tmp_path)["name"] == "é"
    with pytest.raises(ModelError, match="has changed"):
        load(tmp_path, verify=True)


def test_a_pickled_array_is_never_loaded(tmp_path):
    save(tmp_path)
    np.save(largest(tmp_path), np.array([{}], object), allow_pickle=True)
    with pytest.raises(ModelError, match="is not an array"):
        load(tmp_path)
