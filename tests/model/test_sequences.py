import pytest

import smt
from smt.model.noisy_channel import in_batches

OBSERVED = "彼は リンゴを 食べる"
PRIOR = {"He eats an apple": 0.5, "He eats apples": 0.2, "He eats apple": 0}
CHANNEL = {
    "He": {"彼は": 1.0},
    "eats an apple": {"リンゴを 食べる": 0.3},
    "eats apples": {"リンゴを 食べる": 0.2},
    "eats apple": {"リンゴを 食べる": 1.0},
}


@pytest.mark.parametrize("prior", [smt.TablePrior(PRIOR), lambda t: PRIOR.get(" ".join(t), 0)])
def test_the_translation_worked_example(prior):
    found = smt.NoisyChannel(prior, smt.TableChannel(CHANNEL)).nbest(OBSERVED, 5)
    assert [h.text for h in found] == ["He eats an apple", "He eats apples"]
    assert [h.probability for h in found] == pytest.approx([0.15, 0.04])
    assert found[1].links == ((0, 0), (1, 1), (1, 2), (2, 1), (2, 2))


@pytest.mark.parametrize("weight", [0, -1, 1])
def test_a_zero_prior_rules_a_candidate_out_at_any_weight(weight):
    prior, channel = smt.TablePrior(PRIOR), smt.TableChannel(CHANNEL)
    found = smt.NoisyChannel(prior, channel, weights={"prior": weight}).nbest(OBSERVED, 5)
    assert {h.text for h in found} == {"He eats an apple", "He eats apples"}


def test_a_table_prior_is_zero_off_its_table():
    prior = smt.TablePrior({"a b": 0.25, "a": 0.5, "b a b": 0.125, "": 0.125})
    sentences = ["a b", "a", "b a b", "", "b", "a b a", "b a", "c", "a a b"]
    found = [2.718281828**score for score in prior.log_probabilities(sentences)]
    assert found == pytest.approx([0.25, 0.5, 0.125, 0.125, 0, 0, 0, 0, 0])


def test_nothing_possible_is_an_error_and_an_empty_list():
    model = smt.NoisyChannel(smt.TablePrior(PRIOR), smt.TableChannel(CHANNEL))
    assert model.nbest("彼は", 3) == []
    with pytest.raises(smt.InputError, match="probability zero"):
        model.decode("彼は")


def test_unknown_words_pass_through_even_if_they_look_reserved():
    model = smt.NoisyChannel(smt.NgramModel.train(["He eats"]), smt.TableChannel(CHANNEL))
    best = model.decode("<s> 彼は <unk> eats </s>")
    assert best.text == "<s> He <unk> eats </s>"
    assert [step.copied for step in best.steps] == [True, False, True, True, True]
    assert best.features["prior"] == pytest.approx(model.prior.log_probability(best.words))


def test_a_misspelt_weight_is_named():
    with pytest.raises(smt.InputError, match="no feature 'lm'"):
        smt.NoisyChannel(smt.TablePrior(PRIOR), smt.TableChannel(CHANNEL), weights={"lm": 1})


def test_batches_keep_the_order_and_grow_from_small_ones():
    sentences = [[str(k)] * 9 for k in range(2000)]
    batches = list(in_batches(sentences, 1500))
    assert [sentence for batch in batches for sentence in batch] == sentences
    sizes = [len(batch) for batch in batches[:-1]]
    assert sizes == sorted(sizes)
    assert (sizes[:2], sizes[-1]) == ([10, 10], 150)
