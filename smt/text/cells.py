"""What a table's cell means: nothing, a name, or a number in either decimal convention."""

import re
import unicodedata
from collections.abc import Iterable

_MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
_NO_NUMBER = {"-", "--", "–", "—", ".", "none"}
_UNIT = re.compile(r"^([-+(]?)\s*[$€£¥₹]\s*|\s*[$€£¥₹円%](\)?)$")
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}})"
        rf"(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_AS_PYTHON = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def is_missing(cell: str) -> bool:
    return len(cell) < 100 and cell.strip().lower() in _MISSING


def lacks_number(cell: str) -> bool:
    """Among numbers, a dash also stands for a missing one."""
    return is_missing(cell) or cell.strip().lower() in _NO_NUMBER


def name_key(name: str) -> str:
    """A column's name without its case, width or spacing."""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", name[:200]).casefold()).strip()


def is_number(cell: str) -> bool:
    return any(parse_number(cell, mark) is not None for mark in _NUMBER)


def parse_number(cell: str, decimal: str) -> float | None:
    """The value of -1,234.5, $3, 12% (12) or (7) (-7), given the decimal mark."""
    if len(cell) > 100 or cell.isalpha():
        return None
    text = _UNIT.sub(r"\1\2", unicodedata.normalize("NFKC", cell).strip().replace("−", "-"))
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    elif text.endswith("-"):
        text = f"-{text[:-1]}"
    return float(text.translate(_AS_PYTHON[decimal])) if _NUMBER[decimal].fullmatch(text) else None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark shown by the first cell that is a number in only one convention."""
    for cell in cells:
        if "," in cell or "." in cell:
            marks = [mark for mark in _NUMBER if parse_number(cell, mark) is not None]
            if len(marks) == 1:
                return marks[0]
    return None
