"""Writes an archive of small models, each beside what it answered. The text is model-written.

    PYTHONPATH=SOURCE_OF_A_RELEASE python tests/released/make.py tests/released/format-N.tar.xz

An archive is made once, by the release that brings in its format, and is never made again.
"""

import json
import sys
import tarfile
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from answers import answers

import smt

ANIMALS = [
    ("Der Hund", "the dog", "犬"),
    ("Die Katze", "the cat", "猫"),
    ("Anna", "Anna", "アンナ"),
]
VERBS = [
    ("gesehen", "seen", "見た"),
    ("gefunden", "found", "見つけた"),
    ("gekauft", "bought", "買った"),
]
THINGS = [("das Haus", "the house", "家"), ("ein Boot", "a boat", "船"), ("Wasser", "water", "水")]
CLAUSES = list(product(ANIMALS, VERBS, THINGS))
DE = [f"{who[0]} hat {what[0]} {did[0]}." for who, did, what in CLAUSES]
EN = [f"{who[1].capitalize()} has {did[1]} {what[1]}." for who, did, what in CLAUSES]
JA = [f"{who[2]}は{what[2]}を{did[2]}。" for who, did, what in CLAUSES]

NEW_DE = [DE[4], "Der Hund hat die Katze gesehen.", "Otto hat ein Hausboot gekauft."]
NEW_EN = [EN[4], "The dog has seen the cat.", "Otto has bought a houseboat."]
NEW_JA = [JA[4], "犬は猫を見た。", "鳥は船を買った。"]
TOPICS = [did[1] for _, did, _ in CLAUSES]
ROWS = [
    {"text": line, "who": who[1], "size": 1.5 * len(did[1]) + k / 7}
    for k, (line, (who, did, _)) in enumerate(zip(EN, CLAUSES, strict=True))
]
NEW_ROWS = [ROWS[4], {"text": NEW_EN[2], "who": "Otto", "size": 8.0}]

MOSES = {
    "moses.ini": """\
[distortion-limit]
3
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=Table num-features=2 path=table
LexicalReordering name=Turns type=wbe-msd-bidirectional-fe-allff path=turns
Distortion
KENLM name=LM0 path=lm order=2
[weight]
UnknownWordPenalty0= 1
WordPenalty0= -0.5
PhrasePenalty0= 0.2
Table= 0.3 0.1
Turns= 0.01 0.02 0.03 0.04 0.05 0.06
Distortion0= 0.05
LM0= 0.5
""",
    "table": """\
hund ||| dog ||| 0.5 0.25 ||| 0-0
hund ||| hound ||| 0.125 0.5 ||| 0-0
der ||| the ||| 0.75 1 ||| 0-0
der hund ||| the dog ||| 0.5 0.5 ||| 0-0 1-1
""",
    "turns": """\
hund ||| dog ||| 0.6 0.3 0.1 0.7 0.1 0.2
hund ||| hound ||| 0.2 0.5 0.3 0.4 0.4 0.2
der ||| the ||| 0.8 0.15 0.05 0.5 0.3 0.2
der hund ||| the dog ||| 0.7 0.2 0.1 0.6 0.1 0.3
""",
}


def tokenised(lines):
    return [line.lower().replace(".", " .") for line in lines]


def translators(scratch):
    def train(source, language="de", **settings):
        return smt.train(source, EN, source_language=language, target_language="en", **settings)

    dev = NEW_DE, NEW_EN
    yield "classic", train(DE, preset="classic"), NEW_DE
    yield "standard", train(DE, dev=dev), NEW_DE
    yield "best", with_patterns(train(DE, dev=dev, preset="best")), NEW_DE
    yield "japanese", train(JA, "ja"), NEW_JA
    prior = smt.NgramModel.train(tokenised(EN[:-9]), 2)  # It lacks a word of the channel's.
    split = smt.train(tokenised(DE), tokenised(EN), pretokenized=True, lm=prior)
    yield "own-prior", split, [*tokenised(NEW_DE), tokenised(DE)[-1]]
    prior.to_arpa(scratch / "lm")
    for name, text in MOSES.items():
        (scratch / name).write_text(text, encoding="utf-8")
    yield "moses", smt.import_moses(scratch / "moses.ini"), ["der hund", "hund der otto"]


def with_patterns(best):
    """The networks' 870,000 weights each would not compress, so a short cycle takes their place."""
    random = np.random.default_rng(0)
    for network in best.model.rescorer.networks.values():
        for matrix in (network.observed, network.hidden, *network.weights.values()):
            matrix[:] = np.resize(random.integers(-8, 9, 251) / 64, matrix.shape)
    return best


def aligners(_):
    pairs = list(zip(NEW_DE, NEW_EN, strict=True))
    yield "joint", smt.Aligner.train(DE, EN), pairs
    japanese = smt.Aligner.train(JA, EN, source_language="ja", threshold=0.3)
    yield "japanese", japanese, list(zip(NEW_JA, NEW_EN, strict=True))
    for method in ("model1", "model2", "diagonal", "hmm", "model3", "model4", "model5"):
        rule = "grow-diag-final-and" if method == "hmm" else "posterior"
        model = smt.Aligner.train(tokenised(DE), tokenised(EN), method=method, pretokenized=True)
        yield method, model.using(rule), list(map(tokenised, pairs))


def language_models(_):
    yield "words", smt.NgramModel.train(tokenised(EN), 4, prune=(0, 0, 1)), tokenised(NEW_EN)
    yield "raw", smt.NgramModel.train(EN, pretokenized=False, language="en"), NEW_EN
    yield "letters", smt.NgramModel.train(JA, 3, "witten-bell", characters=True, ends=False), NEW_JA


def classifiers(_):
    def fit(rows, labels=TOPICS, **settings):
        return smt.Classifier(**settings).fit(rows, labels)

    yield "documents", fit(EN * 2, TOPICS * 2), NEW_EN
    yield "japanese", fit(JA, features="words:1-2", weighting="log-tfidf", smoothing=0.5), NEW_JA
    yield "complement", fit(EN, channel="complement", weighting="entropy", smoothing=1), NEW_EN
    yield "bernoulli", fit(EN, channel="bernoulli", features="chars:2-3", smoothing=1), NEW_EN
    yield (
        "ngram",
        fit(DE + EN, ["de"] * len(DE) + ["en"] * len(EN), channel="ngram"),
        ["hat", "has"],
    )
    yield "table", fit(ROWS, priors="uniform"), NEW_ROWS
    yield "discriminative", fit(ROWS, discriminative=True, penalty=1), NEW_ROWS
    wide = np.random.default_rng(0).normal(size=(len(TOPICS) + 2, 40)).round(2).tolist()
    yield "wide", fit(wide[2:]), wide[:2]
    counts = np.array([[2, 0, 1], [0, 3, 1], [1, 0, 0], [0, 1, 2]])
    yield "counts", fit(counts, [0, 1, 0, 1], channel="multinomial"), [[1, 1, 0], [0, 0, 2]]


def correctors(_):
    typed = ["The dgo has sean teh house.", "Otto has bougt a boat."]
    yield "default", smt.Corrector.train(EN), typed
    yield "learnt", smt.Corrector.train(EN, ["teh\tthe", "bote\tboat", "sean\tseen"]), typed


def taggers(_):
    tagged = ["the_D dog_N barks_V", "the_D bark_N fell_V", "dogs_N bark_V", "Anna_N walks_V"]
    yield "default", smt.Tagger.train(tagged), ["the bark fell", "Otto talks", "the Dogs bark"]


def main(path):
    with tempfile.TemporaryDirectory() as name, tarfile.open(path, "x:xz") as archive:
        scratch, expected = Path(name), {}
        for family in (translators, aligners, language_models, classifiers, correctors, taggers):
            for variant, model, inputs in family(scratch):
                folder = scratch / "models" / f"{model.KIND}-{variant}"
                model.save(folder)
                (folder / ".lock").unlink(missing_ok=True)
                expected[folder.name] = [inputs, answers(smt.load(folder, verify=True), inputs)]
        (scratch / "models" / "expected.json").write_text(json.dumps(expected, indent=1))
        archive.add(scratch / "models", ".")


if __name__ == "__main__":
    main(sys.argv[1])
