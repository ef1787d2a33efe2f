import random
import shutil
import subprocess
from itertools import product

import pytest

from smt import InputError
from smt.align.links import Links
from smt.align.symmetrize import HEURISTICS, symmetrize


@pytest.fixture(scope="module")
def directions():
    """Links as models give them, one to a word, and then links of any shape."""
    rng = random.Random(0)
    forward, backward = [[], [(0, 0)], []], [[], [], [(2, 1)]]
    for _ in range(300):
        rows, columns = rng.randint(1, 9), rng.randint(1, 9)
        forward.append([(rng.randrange(rows), j) for j in range(columns) if rng.random() < 0.9])
        backward.append([(i, rng.randrange(columns)) for i in range(rows) if rng.random() < 0.9])
        for side in (forward, backward):
            side.append([c for c in product(range(rows), range(columns)) if rng.random() < 0.2])
    return forward, backward


def brute_force(forward, backward, heuristic):
    forward, backward = set(forward), set(backward)
    chosen = forward | backward if heuristic == "union" else forward & backward

    def free(i, j):
        return [all(i != a for a, _ in chosen), all(j != b for _, b in chosen)]

    size = -1
    while heuristic.startswith("grow") and size < len(chosen):
        size = len(chosen)
        for i, j in sorted(forward | backward):
            if any(free(i, j)) and chosen & set(product((i - 1, i, i + 1), (j - 1, j, j + 1))):
                chosen.add((i, j))
    if "final" in heuristic:
        for link in sorted(forward) + sorted(backward):
            if (all if heuristic.endswith("and") else any)(free(*link)):
                chosen.add(link)
    return sorted(chosen)


@pytest.mark.parametrize("heuristic", HEURISTICS)
def test_equals_brute_force(directions, heuristic):
    expected = [brute_force(*pair, heuristic) for pair in zip(*directions, strict=True)]
    assert symmetrize(*map(Links.of, directions), heuristic).as_lists() == expected


@pytest.mark.skipif(not shutil.which("atools"), reason="atools is not on PATH")
@pytest.mark.parametrize("heuristic", HEURISTICS)
def test_equals_atools(directions, heuristic, tmp_path, cli):
    files = tmp_path / "forward", tmp_path / "backward"
    for file, pairs in zip(files, directions, strict=True):
        file.write_text("".join(" ".join(f"{i}-{j}" for i, j in p) + "\n" for p in pairs))
    command = ["atools", "-i", files[0], "-j", files[1], "-c", heuristic.removesuffix("ion")]
    command[-1] = "union" if heuristic == "union" else command[-1]
    expected = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert cli("links", "symmetrize", *files, "--links", heuristic) == expected


def test_refuses_what_it_cannot_combine():
    with pytest.raises(InputError, match="1 and 2 pairs"):
        symmetrize(Links.of([[]]), Links.of([[], []]))
    with pytest.raises(InputError, match="one of intersection"):
        symmetrize(Links.of([[]]), Links.of([[]]), "grow")
