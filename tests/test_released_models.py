"""A model that a release saved opens whole, and answers as it did then. See released/make.py."""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest

import smt
from smt.base import storage
from smt.base.packing import Packed
from smt.base.storage import FORMAT_VERSION
from smt.loading import KINDS
from tests.released.answers import answers


@pytest.fixture(scope="module", params=range(1, FORMAT_VERSION + 1), ids="format {}".format)
def released(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).parent / f"released/format-{request.param}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def roughly(value):
    """Another processor may round differently."""
    if isinstance(value, dict):
        return {key: roughly(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(roughly, value))
    return pytest.approx(value, rel=1e-4, abs=1e-3) if isinstance(value, float) else value


@pytest.mark.parametrize("kind", KINDS)
def test_released_models_answer_as_they_did(released, kind, tmp_path):
    expected = json.loads((released / "expected.json").read_bytes())
    names = [name for name in expected if name.startswith(kind)]
    assert names
    for name in names:
        (inputs, outputs), model = expected[name], smt.load(released / name, verify=True)
        assert answers(model, inputs) == roughly(outputs), name
        model.save(tmp_path / name)
        assert answers(smt.load(tmp_path / name), inputs) == roughly(outputs), f"{name}, saved anew"


def test_a_format_1_translator_that_scores_no_turns_opens(released, tmp_path, monkeypatch):
    record = smt.load(released / "translator-moses").to_record()
    record["channel"]["listing"]["turns"] = Packed.of(np.empty((0, 8), np.float32))
    with monkeypatch.context() as earlier:
        earlier.setattr(storage, "FORMAT_VERSION", 1)
        storage.save(tmp_path, "translator", record)
    best = smt.load(tmp_path, verify=True).translate("der hund")
    assert (best.text, best.features["enter monotone"]) == ("the dog", 0)
