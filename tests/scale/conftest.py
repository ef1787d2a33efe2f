"""A small corpus, cut as finely as a large one would be."""

import pytest

import smt
from smt.align import grid
from smt.aligner import chunks
from smt.base import shards
from smt.channels.phrases import table
from smt.lm import counting
from smt.text import corpus, lines, packed


@pytest.fixture(scope="module", autouse=True)
def _small_pieces():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grid, "_FEWEST_CELLS", 20_000)
        patch.setattr(table, "_PARTITION_WORDS", 4000)
        patch.setattr(table, "MOST_UNPRUNED", 1000)
        patch.setattr(counting, "_PIECE", 8000)
        patch.setattr(corpus, "_BATCH_WORDS", 1000)
        patch.setattr(lines, "_BATCH_LINES", 700)
        patch.setattr(lines, "_BLOCK_BYTES", 20_000)
        patch.setattr(shards, "_SHARD_LINES", 30)
        patch.setattr(chunks, "_CHUNK_BYTES", 30_000)
        patch.setattr(chunks, "_LARGE", 100_000)
        patch.setattr(packed, "_MOST_IN_MEMORY", 45_000)
        yield


@pytest.fixture(scope="module")
def texts(sample):
    return sample / "train.ja", sample / "train.en"


@pytest.fixture(scope="module")
def train(texts, sample):
    """Trains a translator into a folder, and gives the bytes of its files."""

    def train(folder):
        smt.train(*texts, dev=(sample / "dev.ja", sample / "dev.en"), output=folder)
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    return train


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return tmp_path_factory.mktemp("threaded")


@pytest.fixture(scope="module")
def threaded(_small_pieces, train, model):
    """What the default settings save in `model`."""
    return train(model)
