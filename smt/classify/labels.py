"""Labels as users give them: one spelling for each, and their numbers."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from smt.base.arrays import Array, Doubles, Offsets
from smt.base.errors import InputError
from smt.base.progress import log
from smt.classify.frame import as_string

MAX_LABELS = 10_000
MAX_CELLS = 200_000_000  # Rows times labels.


def label_text(label: Any) -> str:
    """A label in one spelling; empty if the row has none."""
    unpadded = as_string(label).replace("\0", "")  # Fixed-width exports leave these.
    text = " ".join(unicodedata.normalize("NFC", unpadded).split())
    return "" if text == "?" else text


def label_texts(labels: Sequence[Any], known: Sequence[str] = ()) -> dict[Any, str]:
    """`label_text` for each distinct label. A slip of case, width or a full stop is put right."""
    counts, texts = Counter[str](), {}
    for label, count in Counter(labels).items():
        texts[label] = label_text(label)
        counts[texts[label]] += count
    meant = _usual_spellings(counts, known)
    return {label: meant.get(text, text) for label, text in texts.items()}


def number_labels(labels: Sequence[Any], known: Sequence[Any]) -> tuple[Array, Offsets]:
    """The sorted classes, known or new, and each row's index among them, or -1 if it has none."""
    texts = label_texts(labels, list(map(label_text, known)))
    rightly_spelt = [label for label, text in texts.items() if text == label_text(label)]
    first = {label_text(label): label for label in reversed([*known, *rightly_spelt])}
    first.pop("", None)
    check_cells(len(labels), len(first))
    are_numbers = all(isinstance(v, int | float | np.number | np.bool_) for v in first.values())
    classes = np.array(sorted(first.values() if are_numbers else first))
    index = {label_text(label): k for k, label in enumerate(classes)}
    numbers = {label: index.get(text, -1) for label, text in texts.items()}
    return classes, np.fromiter(map(numbers.__getitem__, labels), np.int64, len(labels))


def one_hot(truth: Offsets, labels: int) -> Doubles:
    """Shares that give each row to its label, and a row whose label is -1 to none."""
    return (np.arange(labels)[:, None] == truth).astype(np.float64).T  # Columns sum faster so.


def holds_labels(cells: list[str], labels: list[str]) -> bool:
    """Whether most of some cells are labels."""
    known, sample = set(labels), cells[:: 1 + len(cells) // 100]
    return 2 * sum(label_text(cell[:1000]) in known for cell in sample) > len(sample)


def check_cells(rows: int, labels: int) -> None:
    if labels > MAX_LABELS or rows * labels > MAX_CELLS:
        raise InputError(
            f"{labels:,} labels on {rows:,} rows pass the limits of {MAX_LABELS:,} labels and "
            f"{MAX_CELLS:,} rows times labels; is the label column the right one?"
        )


def _usual_spellings(counts: Counter[str], known: Sequence[str]) -> dict[str, str]:
    """What each slip was meant as. A spelling that is known, or nearly as common, is no slip."""
    usual, meant = {_loosely(label): label for label in known}, {}
    for text, count in counts.most_common():
        other = usual.setdefault(_loosely(text), text)
        if other == text or text in known or len(_loosely(text)) < 2:
            continue
        if other in known or 5 * count <= counts[other]:
            log.warning("The label %r is taken as %r", text, other)
            meant[text] = other
        else:
            log.warning("%r and %r are kept as two labels", other, text)
    return meant


def _loosely(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")
