"""The shape of the training table, and finding the same columns in another table."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from smt.base.errors import InputError
from smt.base.progress import log
from smt.classify.frame import Frame, as_string
from smt.text.cells import name_key
from smt.text.table import find_column, list_names

MAX_LABELS = 10_000
MAX_CELLS = 200_000_000  # Rows times labels.


@dataclass(frozen=True)
class Layout:
    kinds: dict[str, str]  # Of every column, in order. The label's is "label".
    has_header: bool
    derived: list[str]  # Columns that the user's functions add.
    numeric: list[str]  # Columns that reach those functions as numbers.

    @property
    def label(self) -> str | None:
        return next((name for name, kind in self.kinds.items() if kind == "label"), None)

    @property
    def used(self) -> list[str]:
        """The columns that a table must have. A user's function may read even an ignored one."""
        unused = ("label",) if self.derived else ("label", "ignore")
        return [name for name, kind in self.kinds.items() if kind not in unused]

    def match(self, frame: Frame, labels: list[str]) -> Frame:
        """The frame under our names. The label column may be absent."""
        if frame.files is not None and [self.kinds[name] for name in self.used] == ["text"]:
            found = {self.used[0]: frame.columns["text"], self.label or "": frame.columns["label"]}
        elif frame.has_header and self.has_header:
            found = self._by_name(frame)
        else:
            found = self._by_position(frame, labels)
        return replace(frame, columns=found)

    def _by_name(self, frame: Frame) -> dict[str, Any]:
        loose = {name_key(name): name for name in frame.columns}
        theirs = {n: n if n in frame.columns else loose.get(name_key(n)) for n in self.kinds}
        if lacking := [name for name in self.used if theirs[name] is None]:
            raise InputError(
                f"{frame.source} lacks the model's columns {list_names(lacking)}; "
                f"it has {list_names(list(frame.columns))}"
            )
        extra = [n for n in frame.columns if n not in theirs.values() and _is_filled(frame, n)]
        if extra:
            log.warning("%s: the model does not use %s", frame.source, list_names(extra))
        return {name: frame.columns[other] for name, other in theirs.items() if other}

    def _by_position(self, frame: Frame, labels: list[str]) -> dict[str, Any]:
        ours, theirs = list(self.kinds), list(frame.columns)
        while len(theirs) > len(ours) and not _is_filled(frame, theirs[-1]):
            theirs.pop()
        for names in (ours, [name for name in ours if name != self.label], self.used):
            if len(names) == len(theirs):
                pairs = dict(zip(names, theirs, strict=True))
                self._check_label_place(frame, pairs, labels)
                return {name: frame.columns[other] for name, other in pairs.items()}
        named = f" ({list_names(ours)})" if self.has_header else ""
        without = f", or {len(ours) - 1} without the label" if self.label else ""
        raise InputError(
            f"{frame.source} has {len(theirs)} columns, but the model takes "
            f"{len(ours)}{named}{without}"
        )

    def _check_label_place(self, frame: Frame, pairs: dict[str, str], labels: list[str]) -> None:
        if self.label not in pairs or holds_labels(frame.strings(pairs[self.label]), labels):
            return
        for name, other in pairs.items():
            if self.kinds[name] == "text" and holds_labels(frame.strings(other), labels):
                raise InputError(
                    f"{frame.source} has its labels in column {other}, where the model has text"
                )


def column_named(frame: Frame, label: str | int | None) -> str | None:
    """The name of the label column. A folder's labels are its subfolders."""
    if frame.files is not None:
        return "label"
    if label is None:
        return None
    names = list(frame.columns)
    return names[find_column(names, label, frame.source, frame.has_header)]


def label_text(label: Any) -> str:
    """A label in one spelling; empty if the row has none."""
    text = " ".join(unicodedata.normalize("NFC", as_string(label)).split())
    return "" if text == "?" else text


def usual_spellings(texts: list[str], known: Sequence[str]) -> dict[str, str]:
    """For each label that is a slip of case, width or a full stop, the label that was meant.

    A spelling that is known, or nearly as common as the other, is a label of its own.
    """
    counts, usual, meant = Counter(texts), {_loosely(label): label for label in known}, {}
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


def _is_filled(frame: Frame, name: str) -> bool:
    return any(map(str.strip, frame.strings(name)))
