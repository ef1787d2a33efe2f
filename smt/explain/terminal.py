"""An explanation as plain text, in columns that line up whatever the script."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from wcwidth import wcswidth

from smt.explain.display import HEADLINES, number, or_nothing, signed, term, visible
from smt.explain.parts import Contrast, Derivation, SentenceExplanation, Step, Verdict

if TYPE_CHECKING:
    from smt.explain.explanation import Explanation

_STEPS_ACROSS = 8
_RIVALS, _FEATURES = 3, 3


def explanation_lines(explanation: Explanation) -> Iterator[str]:
    e = explanation
    facts = {"Source": e.source, "Translation": e.text, "Score": number(e.score)}
    facts |= {"Yours": e.instead} if e.instead else {}
    facts |= {"Verdict": HEADLINES[e.verdict]} if e.verdict else {}
    facts |= {"From memory": f"{e.remembered} (given in its place)"} if e.remembered else {}
    yield from columns(facts.items(), "<<", "")
    for k, sentence in enumerate(e.sentences, 1):
        if len(e.sentences) > 1:
            yield from ("", visible(f"== Sentence {k}: {sentence.chosen.text}"))
        for title, lines in _sections(sentence, e.weights):
            if body := list(lines):
                yield from ("", title, *body)


def columns(rows: Iterable[Sequence[str]], sides: str, indent: str = "  ") -> Iterator[str]:
    """`sides` has < for each column that is set to the left, and > for each set to the right."""
    cells = [[visible(cell) for cell in row] for row in rows]
    widths = [max(map(wcswidth, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = (" " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True))
        padded = (c + g if s == "<" else g + c for c, g, s in zip(row, gaps, sides, strict=True))
        yield (indent + "  ".join(padded)).rstrip(" ")


def _sections(
    sentence: SentenceExplanation, weights: Mapping[str, float]
) -> Iterator[tuple[str, Iterable[str]]]:
    """The verdict comes last, where a terminal leaves it in view."""
    chosen, verdict = sentence.chosen, sentence.verdict
    yield "Steps ([n] is the n-gram order that a word matched)", _steps(chosen, weights)
    yield "Features, each times its weight", _features(chosen, weights)
    caveat = ", before whole-sentence features" if chosen.whole_sentence else ""
    yield f"Rival options, and the change in score if put in place{caveat}", _rivals(chosen)
    yield "Runners-up", (line for c in sentence.runners_up for line in _runner_up(c))
    if verdict and verdict.contrast:
        mine = verdict.contrast
        yield "Steps of yours", _steps(mine.derivation, weights)
        yield "Yours against the model's", _against(mine, chosen, weights)
    if verdict:
        yield f"Why not yours? {HEADLINES[verdict.kind]}.", _reasons(verdict)


def _steps(derivation: Derivation, weights: Mapping[str, float]) -> Iterator[str]:
    rows: list[Sequence[str]] = [
        ("", "source", "jump", "target", "log P(x|t)", "log P(t)", "score", "total")
    ]
    totals = list(accumulate(step.score for step in derivation.steps))
    for k, (step, total) in enumerate(zip(derivation.steps, totals, strict=True), 1):
        words = str(k), step.source, f"{step.jump:+}" if step.jump else "", _matched(step)
        figures = step.log_likelihood, step.log_prior, step.score, total
        rows.append((*words, *map(number, figures)))
    for name, value in derivation.whole_sentence.items():
        totals.append(totals[-1] + (score := weights[name] * value))
        rows.append(("", "(whole sentence)", "", name, "", "", number(score), number(totals[-1])))
    return columns(rows, "><><>>>>")


def _matched(step: Step) -> str:
    text = " ".join(f"{word.word}[{'?' if word.unknown else word.order}]" for word in step.words)
    return or_nothing(text) + " (copied)" * step.copied


def _features(derivation: Derivation, weights: Mapping[str, float]) -> Iterator[str]:
    steps, names = derivation.steps, derivation.active_features
    for first in range(0, len(steps), _STEPS_ACROSS):
        shown = steps[first : first + _STEPS_ACROSS]
        rows = [["step", "weight", *(str(first + k + 1) for k in range(len(shown))), "all"]]
        for name in names:
            values = *(step.features[name] for step in shown), derivation.features[name]
            rows.append([name, number(weights[name]), *(term(weights[name] * v) for v in values)])
        for name, value in derivation.whole_sentence.items():
            row = number(weights[name]), *[""] * len(shown), term(weights[name] * value)
            rows.append([f"{name} (whole sentence)", *row])
        rows.append(["score", "", *(number(s.score) for s in shown), number(derivation.score)])
        if first + _STEPS_ACROSS < len(steps):
            yield from (*columns((row[:-1] for row in rows), "<>" + ">" * len(shown)), "")
        else:
            yield from columns(rows, "<>>" + ">" * len(shown))


def _rivals(derivation: Derivation) -> Iterator[str]:
    rows = []
    for k, step in enumerate(derivation.steps, 1):
        if rivals := [f"{or_nothing(r.text)} {signed(r.change)}" for r in step.rivals[:_RIVALS]]:
            rows.append((str(k), step.source, or_nothing(step.text), " | ".join(rivals)))
    return columns(rows, "><<<")


def _runner_up(other: Contrast) -> Iterator[str]:
    head = f"  {signed(other.change):>7}  "
    features = [f"{name} {signed(v)}" for name, v in other.by_feature.items() if round(v, 2)]
    yield head + visible(other.derivation.text)
    for line in *_places(other), f"most on {', '.join(features[:_FEATURES]) or 'no feature'}":
        yield " " * (len(head) + 2) + visible(line)


def _places(other: Contrast) -> Iterator[str]:
    for place in other.places:
        words = f"{or_nothing(place.other)} in place of {or_nothing(place.chosen)}"
        yield f"at {place.source}: {words} {signed(place.change)}"
    for name, change in other.remainders.items():
        yield f"in {name} {signed(change)}"


def _against(mine: Contrast, chosen: Derivation, weights: Mapping[str, float]) -> Iterator[str]:
    rows = [("", "model's", "yours", "change")]
    for name, change in mine.by_feature.items():
        scores = (number(weights[name] * d.features[name]) for d in (chosen, mine.derivation))
        rows.append((name, next(scores), next(scores), signed(change)))
    rows.append(("score", number(chosen.score), number(mine.derivation.score), signed(mine.change)))
    yield from columns(rows, "<>>>")
    yield from (f"  {visible(line)}" for line in _places(mine))


def _reasons(verdict: Verdict) -> Iterator[str]:
    read = f"Read as: {or_nothing(' '.join(verdict.words))}"
    return (f"  {visible(line)}" for line in (read, *verdict.reasons))
