"""What punctuation marks do: end a sentence, or open and close a quotation or an aside."""

from collections.abc import Sequence

_SENTENCE_ENDS = ".!?。؟।॥۔።։។။"
# A mark that opens, and those that may close it. German opens with the » that closes in French.
_CLOSERS = {
    **dict(zip("([{「『【〈《〔«»‹›", ")]}」』】〉》〕»«›‹", strict=True)),
    '"': '"”',
    "“": '”"',
    "„": '“”"',
    "'": "'",
}

QUOTES = frozenset('"“”„«»「」『』')
ENCLOSING = QUOTES | frozenset("()[]")


def ends_sentence(word: str) -> bool:
    """An ellipsis does not, as it is as often a pause."""
    return not word.strip(_SENTENCE_ENDS) and not word.startswith("..")


def is_wordlike(word: str) -> bool:
    return word.isalnum() or any(map(str.isalnum, word))


def paired_marks(words: Sequence[str]) -> dict[int, int]:
    """For each quotation mark or bracket that is closed, the index of the mark that closes it."""
    pairs: dict[int, int] = {}
    unclosed: list[int] = []
    for k, word in enumerate(words):
        if word.isalnum():
            continue
        # Looking one mark further out steps over a stray one, as in (the boys' room).
        depths = [d for d in (1, 2) if d <= len(unclosed) and _closes(word, words[unclosed[-d]])]
        if depths:
            pairs[unclosed[-depths[0]]] = k
            del unclosed[-depths[0] :]
        elif word in _CLOSERS and not _is_possessive(words, k):
            unclosed.append(k)
    return pairs


def enclosures(words: Sequence[str]) -> int | None:
    """How many quotations and asides there are; None if a mark is stray or a pair is empty."""
    marks = [k for k, word in enumerate(words) if word in ENCLOSING]
    pairs = [pair for pair in paired_marks(words).items() if words[pair[0]] in ENCLOSING]
    is_full = all(any(map(is_wordlike, words[first:last])) for first, last in pairs)
    return len(pairs) if is_full and len(marks) == 2 * len(pairs) else None


def is_one_quotation(words: Sequence[str]) -> bool:
    quotes = [k for k, word in enumerate(words) if word in QUOTES]
    return len(words) > 2 and quotes == [0, len(words) - 1]


def _closes(word: str, opener: str) -> bool:
    return len(word) == 1 and word in _CLOSERS[opener]


def _is_possessive(words: Sequence[str], k: int) -> bool:
    """The marks in `boys ' and girls ' toys` are. The first in `he says ' no '` is not."""
    if words[k] != "'" or k == 0 or not words[k - 1].endswith("s"):
        return False
    later = (words[j - 1] for j in range(k + 1, len(words)) if words[j] == "'")
    return next(later, "s").endswith("s")
