"""Where, and on which features, one derivation differs from the chosen one."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from smt.explain.parts import Contrast, Derivation, Place, Step

TIE = 1e-4  # Features are kept in single precision, so smaller differences mean nothing.


def contrast(
    chosen: Derivation, other: Derivation, source: Sequence[str], weights: Mapping[str, float]
) -> Contrast:
    changes = {
        name: weights[name] * (other.features[name] - value)
        for name, value in chosen.features.items()
    }
    largest = sorted(changes, key=lambda name: -abs(changes[name]))
    by_feature = {name: changes[name] for name in largest if changes[name]}
    places, change = tuple(_places(chosen, other, source)), other.score - chosen.score
    return Contrast(other, change, by_feature, places, change - sum(p.change for p in places))


def _places(chosen: Derivation, other: Derivation, source: Sequence[str]) -> Iterator[Place]:
    """The source is cut wherever both derivations cut it."""
    cuts = {step.start for step in chosen.steps} & {step.start for step in other.steps}
    for start, end in pairwise(sorted(cuts)):
        ours, theirs = ([s for s in d.steps if start <= s.start < end] for d in (chosen, other))
        if _text(ours) != _text(theirs):
            change = sum(step.score for step in theirs) - sum(step.score for step in ours)
            yield Place(" ".join(source[start:end]), _text(ours), _text(theirs), change)


def _text(steps: list[Step]) -> str:
    return " ".join(word.word for step in steps for word in step.words)
