import random

import pytest
from nltk.translate import Alignment, alignment_error_rate

from smt import InputError, evaluate_links


def written(links, mark="-"):
    return " ".join(f"{i}{mark}{j}" for i, j in links)


def test_a_worked_example():
    scores = evaluate_links(["0-0 1-1 2-0", "", "0-1"], ["0-0 1?1 2-2", "0-0", "0p1"])
    assert (scores.precision, scores.recall) == pytest.approx((75, 100 / 3))
    assert scores.aer == pytest.approx(100 * (1 - (1 + 3) / (4 + 3)))


@pytest.mark.parametrize("seed", range(5))
def test_equals_nltk(seed):
    rng = random.Random(seed)
    found, sure, maybe = ({divmod(rng.randrange(36), 6) for _ in range(9)} for _ in range(3))
    expected = alignment_error_rate(Alignment(sure), Alignment(found), Alignment(sure | maybe))
    gold = f"{written(maybe, '?')} {written(sure)}"
    assert evaluate_links([written(found)], [gold]).aer == pytest.approx(100 * expected)


def test_repeats_order_and_spare_blank_lines_do_not_count():
    assert evaluate_links(["1-1 0-0 0-0"], ["0?0 1-1\t0-0", "", ""]).to_json()["sure"] == 2
    assert evaluate_links(["1-1 0-0 0-0"], ["0-0 1-1", ""]).aer == 0
    assert evaluate_links([""], ["0-0"]).aer == 100


def test_gold_that_counts_from_one(caplog):
    assert evaluate_links(["0-1"], ["1-2"], one_based=True).aer == 0
    evaluate_links(["0-1"] * 20, ["1-2"] * 20)
    assert "--one-based" in caplog.text


@pytest.mark.parametrize(
    ("links", "gold", "message"),
    [
        (["0-0", "0-0"], ["0-0"], "2 in the links but 1 in the gold"),
        (["0-0", "0-0 dog"], ["0-0", ""], "line 2: 'dog' is not a link"),
        (["99999999999-0"], ["0-0"], "not a link"),
        (["0-0"], ["0?0"], "no sure links"),
        ([], [], "no sure links"),
    ],
)
def test_bad_files(links, gold, message):
    with pytest.raises(InputError, match=message):
        evaluate_links(links, gold)
