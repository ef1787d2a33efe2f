"""What a model of each kind says about some inputs, as JSON values. Only the public API is used."""

import json

import smt


def answers(model, inputs):
    return json.loads(json.dumps(_ASKING[type(model)](model, inputs)))


def _lists(model, lines):
    return [[found.to_json() for found in model.nbest(line, 3)] for line in lines]


def _translations(model, lines):
    recalled = model.with_memory().translate_all(lines) if model.memory else []
    return {"lists": _lists(model, lines), "from memory": list(map(str, recalled))}


def _alignments(model, pairs):
    found = model.align_all(*zip(*pairs, strict=True))
    return [[one.word_pairs(), one.links, one.score] for one in found]


def _labels(model, rows):
    return [model.predict(rows).tolist(), model.predict_log_proba(rows).tolist()]


_ASKING = {
    smt.Translator: _translations,
    smt.Corrector: _lists,
    smt.Tagger: _lists,
    smt.Aligner: _alignments,
    smt.Classifier: _labels,
    smt.NgramModel: lambda model, lines: [model.score(line) for line in lines],
}
