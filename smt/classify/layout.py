"""The shape of the training table, and finding the same columns in another table."""

from dataclasses import dataclass, replace
from typing import Any

from smt.base.errors import InputError
from smt.base.progress import log
from smt.classify.frame import Frame
from smt.classify.labels import holds_labels
from smt.text.cells import name_key
from smt.text.table import find_column, list_names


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

    @property
    def header(self) -> list[str]:
        """The names by which a table's header is known."""
        return self.used if self.has_header else []

    @property
    def is_one_text(self) -> bool:
        return [self.kinds[name] for name in self.used] == ["text"]

    def match(self, frame: Frame, labels: list[str]) -> Frame:
        """The frame under our names. The label column may be absent."""
        if frame.files is not None and self.is_one_text:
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
        taken = set(theirs.values())
        extra = [n for n in frame.columns if n not in taken and _is_filled(frame, n)]
        if extra:
            log.warning("%s: the model does not use %s", frame.source, list_names(extra))
        return {name: frame.columns[other] for name, other in theirs.items() if other}

    def _by_position(self, frame: Frame, labels: list[str]) -> dict[str, Any]:
        ours, theirs = list(self.kinds), list(frame.columns)
        while len(theirs) > len(ours) and not _is_filled(frame, theirs[-1]):
            theirs.pop()
        for names in (ours, [name for name in ours if self.kinds[name] != "label"], self.used):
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


def _is_filled(frame: Frame, name: str) -> bool:
    return any(map(str.strip, frame.strings(name)))
