import pytest

from smt import NgramModel


@pytest.fixture(scope="session")
def english(sample):
    return NgramModel.train(sample / "train.en", 4)


@pytest.fixture(scope="session")
def unseen(sample):
    return (sample / "test.en").read_text(encoding="utf-8").splitlines()
