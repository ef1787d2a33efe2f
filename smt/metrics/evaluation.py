"""Scoring translations against references, and testing whether two systems really differ."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from smt.base.arrays import Array, Doubles, even_cuts, offsets_of
from smt.base.errors import InputError
from smt.base.progress import log
from smt.metrics import bootstrap
from smt.metrics.inputs import Lines, read_test_set
from smt.metrics.results import Comparison, Evaluation, Score
from smt.metrics.scorers import Scorer, default_tokenizer, make_scorers
from smt.text.languages import normalize_language
from smt.text.lines import Text

_FEW_SENTENCES = 30
_BLOCK = 1 << 15  # Characters of a text that are counted at once, which then fit in the cache.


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
    scores = {}
    for key, scorer in make_scorers(len(truths), tokenizer, lowercase, ter).items():
        table = _statistics(scorer, lines, truths)
        (score,) = _resampled(scorer, [table])[0] if confidence else [_score(scorer, table)]
        scores[key] = replace(score, details=scorer.details(table.sum(axis=0)))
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
    for key, scorer in make_scorers(len(truths), tokenizer, lowercase, ter).items():
        tables = [_statistics(scorer, lines, truths) for lines in (ours, theirs)]
        (system[key], base[key]), (one, other) = _resampled(scorer, tables)
        p_values[key] = bootstrap.p_value(system[key].value - base[key].value, one - other)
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


def _statistics(scorer: Scorer, lines: Lines, truths: list[Lines]) -> Array:
    sizes = [1 + max(map(len, row)) for row in zip(lines, *truths, strict=True)]
    blocks = (slice(*cut) for cut in even_cuts(offsets_of(sizes), _BLOCK))
    return np.vstack([scorer.statistics(lines[b], [truth[b] for truth in truths]) for b in blocks])


def _score(scorer: Scorer, table: Array, **settings: object) -> Score:
    signature = scorer.metric.get_signature()
    signature.info.update(settings)
    return Score(
        scorer.name, scorer.values(table.sum(axis=0, keepdims=True)).item(), str(signature)
    )


def _resampled(scorer: Scorer, tables: list[Array]) -> tuple[list[Score], list[Doubles]]:
    """Each system's score with its margin, and its scores on the same resamples."""
    seed = bootstrap.chosen_seed()
    samples = list(map(scorer.values, bootstrap.resampled_sums(tables, seed)))
    settings = {"bs": bootstrap.RESAMPLES, "seed": str(seed).lower()}
    scores = [
        replace(_score(scorer, table, **settings), margin=bootstrap.margin(sample))
        for table, sample in zip(tables, samples, strict=True)
    ]
    return scores, samples
