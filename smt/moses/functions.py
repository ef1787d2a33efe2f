"""Moses's feature functions in terms of our features. A function has one score or several."""

from collections.abc import Mapping, Sequence

from smt.channels.unknown import UNKNOWN_FEATURE

UNKNOWNS, WORDS, PHRASES = "UnknownWordPenalty", "WordPenalty", "PhrasePenalty"
TABLE, TURNS = "PhraseDictionaryMemory", "LexicalReordering"
DISTORTION, PRIOR = "Distortion", "KENLM"

SINGLE_FEATURES = {
    UNKNOWNS: UNKNOWN_FEATURE,
    WORDS: "words",
    PHRASES: "phrases",
    DISTORTION: "distortion",
    PRIOR: "prior",
}
"""Our name for each function that has one score."""

LOWEST_SCORE = -100.0  # Moses raises any lower log probability to this.
LONGEST_PHRASE = 20  # Unless moses.ini says otherwise.


def table_features(scores: int) -> tuple[str, ...]:
    """Our names for the scores of an imported phrase table."""
    return tuple(f"table {k + 1}" for k in range(scores))


def convert(values: Mapping[str, float], features: Sequence[str]) -> list[float]:
    """Some features or weights with the other side's signs: Moses counts each word as -1."""
    signs = {SINGLE_FEATURES[WORDS]: -1}
    return [signs.get(name, 1) * values.get(name, 0.0) + 0.0 for name in features]
