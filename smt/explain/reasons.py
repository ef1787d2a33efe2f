"""The reasons for each verdict, in words."""

from collections.abc import Iterable, Iterator

from smt.explain.contrasts import TIE
from smt.explain.forcing import fits, force
from smt.explain.offers import Offers, Phrase
from smt.explain.parts import Contrast, Verdict
from smt.options import MAX_DISTORTION, Reordering
from smt.search.beam import BeamSearch

SET_ASIDE = (
    "The search sets it aside: placeholders must keep their order, words inside tags must stay "
    "together, and brackets and quotation marks must pair up."
)

_EXAMPLES = 3
_MOST_FREED = 60  # Words. With any jump allowed, the search's memory grows with their square.


def unreachable(offers: Offers, words: Phrase, is_pretokenized: bool) -> Verdict:
    """What stands in the way, when the forced search finds no derivation."""
    found = list(fits(offers, words))
    given = {at for fit in found for at in range(fit.first, fit.last)}
    covered = {at for fit in found for at in range(*fit.span)}
    missing = tuple(dict.fromkeys(word for at, word in enumerate(words) if at not in given))
    stranded = [at for at in range(len(offers.words)) if at not in covered]
    reasons = [
        *_about_missing(offers, missing, is_pretokenized),
        *dict.fromkeys(_about_stranded(offers, at) for at in stranded),
    ] or [_about_order(offers, words)]
    surfaces = tuple(dict.fromkeys(offers.surfaces[at] for at in stranded))
    return Verdict("unreachable", words, tuple(reasons), missing, surfaces)


def about_features(found: Contrast) -> Iterator[str]:
    if found.change >= -TIE:
        yield "The two have the same score."
    else:
        yield f"Yours scores {-found.change:.2f} less."
    for verb, sign in ("loses most", -1), ("gains most", 1):
        named = [f"{k} ({v:+.2f})" for k, v in found.by_feature.items() if sign * v > TIE]
        if named:
            yield f"It {verb} on {', '.join(named[:_EXAMPLES])}."


def about_loss(found: Contrast, beam: int | None, search: BeamSearch) -> Iterator[str]:
    yield f"Yours scores {found.change:.2f} more, but the search did not reach it."
    for step in found.derivation.steps:
        if step.rank > search.options:
            option = f"{_quoted([step.text])} is option {step.rank} for {_quoted([step.source])}"
            yield f"{option}, and the search tries only the first {search.options}."
    if beam:
        yield f"With --beam {beam} it finds yours, or a translation that scores as much."


def _quoted(texts: Iterable[str]) -> str:
    return ", ".join(f"“{text}”" if text else "nothing" for text in texts)


def _about_missing(offers: Offers, missing: Phrase, is_pretokenized: bool) -> Iterator[str]:
    offered, vocabulary = offers.hidden_words(), offers.proposals.vocabulary
    absent = [word for word in missing if word not in offered]
    if unseen := [word for word in absent if word not in vocabulary]:
        yield f"The model does not know {_quoted(unseen)}."
        if is_pretokenized and any(word.lower().strip(".,!?") in offered for word in unseen):
            yield "It is pretokenised, so give its own tokens, in its own case, between spaces."
    if elsewhere := [word for word in absent if word in vocabulary]:
        yield f"No option for any part of this source gives {_quoted(elsewhere)}."
    for word in filter(offered.__contains__, missing):
        rows = offers.ranked.values()
        holders = {offers.phrases[o] for row in rows for o in row if word in offers.phrases[o]}
        shortest = sorted(holders, key=lambda phrase: (len(phrase), phrase))[:_EXAMPLES]
        examples = _quoted(map(" ".join, shortest))
        yield f"{_quoted([word])} comes only in phrases that yours lacks, such as {examples}."


def _about_stranded(offers: Offers, at: int) -> str:
    best = offers.ranked.get((at, at + 1), [])[:_EXAMPLES]
    examples = _quoted(" ".join(offers.phrases[option]) for option in best)
    reason = f"Nothing in yours can come from {_quoted([offers.surfaces[at]])}"
    return f"{reason}, whose best options are {examples}." if best else f"{reason}."


def _about_order(offers: Offers, words: Phrase) -> str:
    usual = offers.model.channel.reordering
    free = Reordering.linear(MAX_DISTORTION, usual.turn_features)
    if usual.limit < len(offers.words) <= _MOST_FREED and force(offers, words, free):
        return f"Its word order needs more than the distortion limit of {usual.limit} allows."
    return (
        "Every word has an option, but the forced search found no way to join them that uses each "
        "source word exactly once."
    )
