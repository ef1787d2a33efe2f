"""The beam search against exhaustive enumeration, on small random problems."""

import math
import random
from dataclasses import dataclass

import numpy as np
import pytest

import smt
from smt.lm.classes import ClassPrior
from smt.options import Reordering
from smt.text.vocabulary import Vocabulary

HIDDEN = list("abcd")
TURNS = ["monotone", "swap", "forward", "backward"]
EVERYTHING = smt.BeamSearch(beam=20_000, options=100)


@dataclass
class TurningChannel:
    """A table channel whose options also score their orientation."""

    table: smt.TableChannel
    reordering: Reordering
    feature_names = ("channel", "unknown")

    def propose(self, sentences):
        proposals = self.table.propose(sentences)
        options = proposals.options
        words = [*proposals.vocabulary.words, *proposals.new_words]
        phrases = np.split(options.hidden, options.offsets[1:-1])
        turns = [turn_scores([words[k] for k in phrase]) for phrase in phrases]
        return proposals._replace(options=options._replace(turns=np.array(turns, np.float32)))


def turn_scores(hidden):
    rng = random.Random(" ".join(hidden))
    return [-rng.randrange(32) / 16 for _ in range(8)]


def random_problem(seed):
    rng = random.Random(seed)
    observed = rng.choices("wxyz", k=rng.randint(1, 5))
    table = {}
    for _ in range(7):
        start = rng.randrange(len(observed))
        phrase = " ".join(observed[start : start + rng.randint(1, 3)])
        hidden = " ".join(rng.choices(HIDDEN, k=rng.choice([0, 1, 1, 2, 3])))
        table.setdefault(hidden, {})[phrase] = rng.uniform(0.05, 1)
    text = [rng.choices(HIDDEN, k=rng.randint(1, 6)) for _ in range(30)]
    prior = smt.NgramModel.train(text, rng.randint(1, 4))
    limit, has_turns = rng.randint(0, 5), seed % 2
    channel = smt.TableChannel(table, limit)
    if has_turns:
        names = tuple(f"{side} {turn}" for side in ("enter", "leave") for turn in TURNS)
        jumps = np.array([-rng.random() * 2 for _ in range(2 * limit + 1)])
        channel = TurningChannel(channel, Reordering(jumps, names))
    classes = random_classes(rng, text) if seed % 3 else None
    model = smt.NoisyChannel(prior, channel, search=EVERYTHING, classes=classes)
    weights = {name: rng.uniform(-0.3, 1.5) for name in model.weights}
    weights |= {"unknown": 0.02, "prior": rng.uniform(0.1, 1.5)}
    return model.with_weights(weights), table, observed


def random_classes(rng, text):
    vocabulary = Vocabulary.of(HIDDEN)
    model = smt.NgramModel.train([[*map(class_of, words)] for words in text], rng.randint(2, 5))
    classes = model.vocabulary.ids([*map(class_of, vocabulary.words)])
    return ClassPrior(vocabulary, classes, model)


def class_of(word):
    return "early" if word in ("a", "b") else "late"


def options_for(table, observed):
    found = {}
    for start in range(len(observed)):
        for end in range(start + 1, len(observed) + 1):
            phrase = " ".join(observed[start:end])
            found[start, end] = [
                (hidden.split(), {"channel": math.log(row[phrase])})
                for hidden, row in table.items()
                if phrase in row
            ]
        if not found[start, start + 1]:
            found[start, start + 1] = [([observed[start]], {"unknown": -100})]
    return found


def derivations(options, uncovered, end, limit):
    if not uncovered:
        yield []
    for (start, stop), rivals in options.items():
        span, gap = set(range(start, stop)), min(uncovered, default=0)
        if (
            span <= uncovered
            and abs(start - end) <= limit
            and (start == gap or stop - gap <= limit)
        ):
            for rest in derivations(options, uncovered - span, stop, limit):
                yield from ([(start, stop, *rival), *rest] for rival in rivals)


def features_of(model, derivation):
    reordering, features = model.channel.reordering, dict.fromkeys(model.weights, 0.0)
    words = [word for step in derivation for word in step[2]]
    features["prior"] = model.prior.log_probability(words)
    if model.classes:
        features["classes"] = model.classes.model.log_probability([*map(class_of, words)])
    before = None
    for start, end, hidden, own in derivation:
        jump = start - (before[1] if before else 0)
        features["distortion"] += reordering.jumps[reordering.limit + jump]
        for name, value in own.items():
            features[name] += value
        if reordering.turn_features:
            turn = 0 if jump == 0 else 2 if jump > 0 else 1 if end == before[0] else 3
            features[f"enter {TURNS[turn]}"] += turn_scores(hidden)[turn]
            if before:
                features[f"leave {TURNS[turn]}"] += turn_scores(before[2])[4 + turn]
        before = start, end, hidden
    return features


def weighted(model, features):
    return sum(model.weights[name] * value for name, value in features.items())


@pytest.mark.parametrize("seed", range(80))
def test_with_no_pruning_the_nbest_list_equals_brute_force(seed):
    model, table, observed = random_problem(seed)
    best = {}
    everything = set(range(len(observed)))
    for steps in derivations(
        options_for(table, observed), everything, 0, model.channel.reordering.limit
    ):
        words = tuple(word for step in steps for word in step[2])
        best[words] = max(best.get(words, -math.inf), weighted(model, features_of(model, steps)))
    found = model.nbest(observed, 30)
    assert [h.score for h in found] == pytest.approx(sorted(best.values())[::-1][:30], abs=1e-4)
    assert [h.score for h in found] == pytest.approx([best[h.words] for h in found], abs=1e-4)
    assert len({h.words for h in found}) == len(found)
    assert model.decode(observed).score == pytest.approx(max(best.values()), abs=1e-4)


@pytest.mark.parametrize("seed", range(40))
def test_a_pruned_search_reports_true_scores_and_features(seed):
    model, table, observed = random_problem(seed)
    observed *= 4
    options = options_for(table, observed)
    (found,) = model.decode_all([observed], 10, smt.BeamSearch(beam=1 + seed % 7, margin=seed % 5))
    assert found
    for hypothesis in found:
        steps = []
        for start, end, first, last, _ in hypothesis.steps:
            hidden = list(hypothesis.words[first:last])
            steps += [(start, end, *rival) for rival in options[start, end] if rival[0] == hidden]
        assert sorted(k for step in steps for k in range(*step[:2])) == list(range(len(observed)))
        assert hypothesis.features == pytest.approx(features_of(model, steps), abs=1e-3)
        assert hypothesis.score == pytest.approx(weighted(model, hypothesis.features), abs=1e-3)


def test_future_costs_keep_a_narrow_beam_from_taking_the_easy_words_first():
    channel = smt.TableChannel({"a": {"x": 1e-9}, "b": {"y": 1.0}}, distortion_limit=5)
    prior = smt.NgramModel.train(["a b"], order=1)
    model = smt.NoisyChannel(prior, channel, search=smt.BeamSearch(beam=1))
    assert model.decode("x y y y").text == "a b b b"


def test_the_widest_window_reaches_a_far_word():
    words = [f"w{k}" for k in range(70)]
    wanted = " ".join([words[62], *words[:62], *words[63:]])
    channel = smt.TableChannel({word: {word: 1} for word in words}, distortion_limit=63)
    model = smt.NoisyChannel(smt.TablePrior({wanted: 1}), channel, search=EVERYTHING)
    assert model.decode(words).text == wanted


def test_a_list_among_countless_ties_is_still_found():
    channel = smt.TableChannel({"a": {"x": 0.5}, "b": {"x": 0.5}})
    found = smt.NoisyChannel(smt.NgramModel.train(["a b"], 1), channel).nbest(["x"] * 300, 500)
    assert len({hypothesis.words for hypothesis in found}) == 500


@pytest.mark.parametrize("settings", [{"beam": 0}, {"beam": 10**9}, {"margin": math.nan}])
def test_settings_past_the_limits_are_refused(settings):
    with pytest.raises(smt.InputError, match="must be from"):
        smt.BeamSearch(**settings)
