import random

import pytest

from smt import Aligner

ENGLISH = "dog cat house tree river bird stone cloud horse apple window bread"
GERMAN = "hund katze haus baum fluss vogel stein wolke pferd apfel fenster brot"


@pytest.fixture(scope="session")
def words():
    return dict(zip(ENGLISH.split(), GERMAN.split(), strict=True))


@pytest.fixture(scope="session")
def toy(words):
    """Word-for-word translations, in which the first two words change places."""
    rng = random.Random(0)
    sentences = [rng.sample(list(words), rng.randint(2, 6)) for _ in range(300)]
    target = [" ".join(words[word] for word in [s[1], s[0], *s[2:]]) for s in sentences]
    return list(map(" ".join, sentences)), target


@pytest.fixture(scope="session")
def aligner(toy):
    return Aligner.train(*toy, pretokenized=True)
