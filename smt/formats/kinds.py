"""Which format a file is in: by its extension, or failing that by how it starts."""

import re
from collections.abc import Sequence
from pathlib import Path

from smt.text.languages import language_of
from smt.text.lines import read_head

_COMPRESSED = {".gz", ".bz2", ".xz", ".zst"}
_EXTENSIONS = {
    "table": (".tsv", ".csv", ".tab"),
    "jsonl": (".jsonl", ".ndjson", ".json"),
    "tmx": (".tmx",),
    "xliff": (".xlf", ".xliff", ".sdlxliff", ".mxliff", ".mqxliff"),
    "po": (".po", ".pot"),
    "mo": (".mo", ".gmo"),
}
_KINDS = {extension: kind for kind, group in _EXTENSIONS.items() for extension in group}
_SPREADSHEETS = {".xlsx", ".xls", ".ods", ".numbers"}
_XML_ROOT = re.compile(r"\s*(?:<[?!][^>]*>\s*)*<(tmx|xliff)\s")
_PO_HEADER = re.compile(r'(?m)^msgid ""\s+^msgstr "')
_SAMPLE_LINES = 200


def plain_name(path: str) -> Path:
    """Without .gz or the like."""
    return Path(path).with_suffix("") if Path(path).suffix.lower() in _COMPRESSED else Path(path)


def named_kind(path: str) -> str | None:
    extension = plain_name(path).suffix.lower()
    return "spreadsheet" if extension in _SPREADSHEETS else _KINDS.get(extension)


def kind_of_file(path: str) -> str | None:
    """A format that cannot be mistaken for one side's lines. A pipe is never read to find out."""
    if (kind := named_kind(path)) or not Path(path).is_file():
        return kind
    head = _head_text(path)
    if root := _XML_ROOT.match(head):
        return root[1]
    if _PO_HEADER.search(head):
        return "po"
    lines = _sample(head.split("\n")[:-1])
    return "joined" if len(lines) > 2 and all(" ||| " in line for line in lines) else None


def kind_of_lines(lines: Sequence[str]) -> str | None:
    """The format of most of the lines. Commas make no table here, as any sentence may have one."""
    sample = _sample(lines)
    votes = {
        "jsonl": sum(re.match(r'\s*[{\[]\s*".*[}\]]\s*$', line) is not None for line in sample),
        "joined": sum("|||" in line for line in sample),
        "table": sum("\t" in line for line in sample),
    }
    best = max(votes, key=votes.__getitem__)
    return best if 2 * votes[best] >= len(sample) > 0 else None


def holds_both_sides(path: str) -> bool:
    return Path(path).is_dir() or kind_of_file(path) is not None


def are_two_sides(one: str, other: str) -> bool:
    """Whether two paths are a source's and a target's lines, and not two corpora."""
    if Path(one).is_dir() or Path(other).is_dir():
        return False
    kinds = {kind_of_file(one), kind_of_file(other)}
    if None in kinds:
        return kinds <= {None, "joined"}
    names = {(plain_name(path).suffix.lower(), language_of(path)) for path in (one, other)}
    if names == {(".tsv", None)}:
        return not any("\t" in _head_text(path) for path in (one, other))
    # ||| may be ordinary text, even on every line.
    return kinds == {"joined"} and len(names) == 2


def seems_to_hold_pairs(path: str) -> bool:
    """Whether a file found in a folder is worth reading."""
    if kind := named_kind(path):
        return kind != "spreadsheet" and plain_name(path).suffix.lower() not in (".json", ".pot")
    extension = plain_name(path).suffix.lower()
    if extension == ".txt" and kind_of_lines(_head_text(path).split("\n")):
        return True
    return extension in (".txt", ".xml") and kind_of_file(path) is not None


def _head_text(path: str) -> str:
    """Only the ASCII matters, whatever the encoding."""
    return read_head(path).replace(b"\0", b"").decode("ascii", "ignore")


def _sample(lines: Sequence[str]) -> list[str]:
    return [line for line in lines[:_SAMPLE_LINES] if line.strip()]
