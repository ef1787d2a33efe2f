import numpy as np
import pytest

TOPICS = {
    "cooking": "oven flour butter simmer garlic recipe sauce",
    "outer space": "orbit rocket lunar launch planet comet telescope",
    "sport": "goal match referee league coach penalty score",
}


@pytest.fixture(scope="session")
def documents():
    """90 seeded texts on three topics, and their labels."""
    rng = np.random.default_rng(0)
    filler = ["the", "a", "of", "and", "to", "in", "is", "it"]
    labels = list(TOPICS) * 30
    words = ([*rng.choice(TOPICS[label].split(), 4), *rng.choice(filler, 6)] for label in labels)
    return [" ".join(rng.permutation(row)) for row in words], labels


@pytest.fixture(scope="session")
def people():
    """A header and 60 seeded rows of text, a category, two numbers and a label."""
    rng = np.random.default_rng(1)
    rows = [["note", "job", "height", "weight", "sport"]]
    for k in range(60):
        tall = k % 2
        rows.append(
            [
                f"likes to {rng.choice(['jump', 'run'] if tall else ['ride', 'run'])} daily",
                str(rng.choice(["nurse", "clerk", "pilot"][tall : tall + 2])),
                f"{rng.normal(1.6 + 0.25 * tall, 0.08):.2f}",
                f"{rng.normal(55 + 25 * tall, 9):.1f}",
                "basketball" if tall else "horse racing",
            ]
        )
    return rows


@pytest.fixture
def write(tmp_path):
    def write(text, name="table.csv"):
        if not isinstance(text, str):
            text = "".join(",".join(row) + "\n" for row in text)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return write
