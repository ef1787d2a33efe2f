"""Every reason for a line's translation."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, get_args

from smt.base.errors import InputError
from smt.explain import pages, terminal
from smt.explain.accounts import likelihood_features
from smt.explain.display import plain
from smt.explain.offers import Phrase
from smt.explain.parts import SentenceExplanation, VerdictKind
from smt.explain.sentences import Explainer, Inquiry
from smt.explain.wording import read_sentences, read_words, share_out
from smt.lm.ngram import NgramModel
from smt.model.paragraphs import best_combinations
from smt.search.beam import TooLargeError
from smt.text.lines import read_lines
from smt.text.orthography import Orthography
from smt.translate.passages import Reader, sentences_of
from smt.translate.translation import assemble
from smt.translate.translator import Translator

MAX_WORDS, MAX_CHARACTERS = 500, 10_000  # In a line, and in the user's translation of it.


@dataclass(frozen=True, repr=False)
class Explanation:
    """`text` and `score` are those of `Translator.translate`, with no translation memory."""

    source: str
    text: str
    score: float
    source_language: str | None
    target_language: str | None
    weights: dict[str, float]
    likelihood_features: tuple[str, ...]  # Those that add up to log P(x | t).
    sentences: tuple[SentenceExplanation, ...]
    instead: str | None = None
    verdict: VerdictKind | None = None
    """The first of unreachable, outscored, lost and same that holds for any sentence."""
    remembered: str | None = None
    """What the translation memory answers in place of `text`, if it is in use."""

    def to_dict(self) -> dict[str, Any]:
        """Everything, as JSON values."""
        return plain(asdict(self))

    def to_html(self) -> str:
        """A whole page, which has no scripts and loads nothing."""
        return pages.page("explanation", f"Explanation: {self.source}", explanation=self)

    def _repr_html_(self) -> str:
        return pages.fragment("explanation", explanation=self)

    def __str__(self) -> str:
        return "\n".join(terminal.explanation_lines(self))

    def __repr__(self) -> str:
        return f"<Explanation of {self.text!r}>"


def explain(
    translator: Translator, line: str, *, instead: str | None = None, beam: int | None = None
) -> Explanation:
    """Why a sentence or a paragraph is translated as it is, and not as `instead`."""
    if not (isinstance(translator, Translator) and isinstance(translator.model.prior, NgramModel)):
        raise InputError("only a translator with an n-gram prior can be explained")
    (line,) = read_lines([line])
    _require_short("the line", len(line), MAX_CHARACTERS, "characters")
    passages = Reader(translator.source, translator.glossary, is_message=False).passages(line)
    sentences = sentences_of(passages)
    _require_short("the line", sum(len(s.words) for s in sentences), MAX_WORDS, "words")
    explainer = Explainer(translator, translator.model.search.with_beam(beam))
    (guesses,) = best_combinations((explainer.decode(sentence, 1) for sentence in sentences), 1)
    inquiries = [Inquiry(explainer, *pair) for pair in zip(sentences, guesses, strict=True)]
    translation = assemble(passages, guesses, translator.target)
    mine = _shares(instead, translation.text, inquiries, translator.target)
    parts = tuple(map(Inquiry.explanation, inquiries, mine, strict=True))
    kinds = {part.verdict.kind for part in parts if part.verdict}
    answer = translator.translate(line, beam=beam) if translator.uses_memory else translation
    return Explanation(
        source=line,
        text=translation.text,
        score=translation.score,
        source_language=translator.source.language,
        target_language=translator.target.language,
        weights=dict(translator.model.weights),
        likelihood_features=likelihood_features(translator.model.weights),
        sentences=parts,
        instead=instead,
        verdict=next(filter(kinds.__contains__, get_args(VerdictKind)), None),
        remembered=None if answer == translation else answer.text,
    )


explain_translation = explain
"""Its name in the public API, where `smt.explain` is this package."""


def _shares(
    instead: str | None, own: str, inquiries: list[Inquiry], target: Orthography
) -> Sequence[Phrase | None]:
    """The user's words for each sentence of a line whose `own` translation is given."""
    if instead is None:
        return [None] * len(inquiries)
    (text,) = read_lines([instead])
    _require_short("your translation", len(text), MAX_CHARACTERS, "characters")
    sentences = read_sentences(text, target)
    if not (sentences and inquiries):
        raise InputError("to compare translations, both the source and yours must have words")
    _require_short("your translation", sum(map(len, sentences)), MAX_WORDS, "words")
    if text.strip() == own.strip():  # Its full stops need not fall where its sentences meet.
        return [read_words(inquiry.chosen.text, target) for inquiry in inquiries]
    chosen = [inquiry.chosen.words for inquiry in inquiries]
    return share_out(sentences, chosen, [inquiry.offers.hidden_words() for inquiry in inquiries])


def _require_short(name: str, count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise TooLargeError(f"{name} has {count:,} {unit}; the limit to explain is {limit:,}")
