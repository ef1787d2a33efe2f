"""Scoring translations against references, and testing whether two systems really differ."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from smt.base.errors import InputError
from smt.base.progress import log
from smt.metrics.inputs import Lines, read_test_set
from smt.metrics.results import Comparison, Evaluation, Score
from smt.metrics.scorers import NAMES, default_tokenizer, make_scorers
from smt.text.languages import normalize_language
from smt.text.lines import Text

RESAMPLES = 1000
_FEW_SENTENCES = 30


def evaluate(
    hypotheses: Text,
    *references: Text,
    pretokenized: bool = False,
    lowercase: bool = False,
    language: str | None = None,
    tokenizer: str | None = None,
    ter: bool = False,
    confidence: bool = False,
    encoding: str = "utf-8",
) -> Evaluation:
    """BLEU and chrF of a translation. Each text is a path or a list of lines.

    `ter` adds TER, and `confidence` adds 95% bootstrap intervals. BLEU's `tokenizer` is chosen
    from `language`, or else from the first reference's name or script.
    """
    systems = {"the hypotheses": hypotheses}
    (lines,), truths, tokenizer = _prepare(
        systems, references, pretokenized, language, tokenizer, encoding
    )
    scorers = make_scorers(truths, tokenizer, lowercase, ter)
    resamples = RESAMPLES if confidence else 1
    scores = {key: _score(key, scorer, lines, resamples) for key, scorer in scorers.items()}
    return Evaluation(scores, len(lines))


def compare(
    hypotheses: Text,
    baseline: Text,
    *references: Text,
    pretokenized: bool = False,
    lowercase: bool = False,
    language: str | None = None,
    tokenizer: str | None = None,
    ter: bool = False,
    encoding: str = "utf-8",
) -> Comparison:
    """Score two systems, and test each difference by paired bootstrap resampling (Koehn 2004).

    The seed is fixed, so a comparison repeats exactly. The options are those of `evaluate`.
    """
    systems = {"the hypotheses": hypotheses, "the baseline": baseline}
    (ours, theirs), truths, tokenizer = _prepare(
        systems, references, pretokenized, language, tokenizer, encoding
    )
    if len(ours) < _FEW_SENTENCES:
        log.warning("Warning: p-values mean little on fewer than %d sentences.", _FEW_SENTENCES)
    system, base, p_values = {}, {}, {}
    for key, scorer in make_scorers(truths, tokenizer, lowercase, ter).items():
        system[key], base[key], p_values[key] = _paired_test(key, scorer, ours, theirs)
    return Comparison(Evaluation(system, len(ours)), Evaluation(base, len(ours)), p_values)


def _prepare(
    systems: Mapping[str, Text],
    references: Sequence[Text],
    pretokenized: bool,
    language: str | None,
    tokenizer: str | None,
    encoding: str,
) -> tuple[list[Lines], list[Lines], str]:
    """The systems' lines, the references' lines and the tokeniser for them."""
    language = normalize_language(language)
    if pretokenized and tokenizer not in (None, "none"):
        raise InputError(f"pretokenized text cannot also have the tokenizer {tokenizer}")
    outputs, truths = read_test_set(systems, references, encoding, pretokenized)
    if pretokenized or tokenizer:
        return outputs, truths, tokenizer or "none"
    if 2 * sum(line.endswith(" .") for line in outputs[0]) > len(outputs[0]):
        log.warning("Warning: the hypotheses look tokenised; if so, give --pretokenized.")
    return outputs, truths, default_tokenizer(language, references[0], truths[0])


def _score(key: str, scorer: Any, lines: Lines, resamples: int) -> Score:
    score = scorer.corpus_score(lines, None, n_bootstrap=resamples)
    signature = str(scorer.get_signature())
    # The interval is public only in this form, which leaves it out when every resample scores 0.
    report = json.loads(score.format(width=10, signature=signature, is_json=True))
    margin = report.get("confidence_var", 0.0) if resamples > 1 else None
    return Score(NAMES[key], _value(key, score), signature, margin, report.get("verbose_score", ""))


def _paired_test(key: str, scorer: Any, ours: Lines, theirs: Lines) -> tuple[Score, Score, float]:
    from sacrebleu.significance import PairedTest

    systems = [("baseline", theirs), ("system", ours)]
    signatures, results = PairedTest(systems, {key: scorer}, None, "bs", RESAMPLES)()
    ((name, signature),) = signatures.items()
    baseline, system = results[name]
    # sacreBLEU counts only resamples that differ by *more*, and so calls a tie significant.
    p_value = 1.0 if system.score == baseline.score else system.p_value
    scores = [Score(NAMES[key], _value(key, r), str(signature), float(r.ci)) for r in results[name]]
    return scores[1], scores[0], p_value


def _value(key: str, score: Any) -> float:
    """Rounding takes a perfect BLEU just past 100. Only TER can truly exceed it."""
    return float(score.score if key == "ter" else min(score.score, 100))
