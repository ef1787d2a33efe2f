"""Pairs in the rows of a TSV or CSV file, below an optional title and an optional header."""

from collections import Counter
from collections.abc import Iterable, Iterator

from smt.base.errors import InputError
from smt.base.progress import log
from smt.formats.fields import Choice, choose_fields
from smt.formats.pairs import Bitext, Pair, Request, language_in
from smt.text.cells import is_number, name_key
from smt.text.rows import SAMPLE_ROWS, Row, read_rows
from smt.text.table import find_column, list_names

_TOP_ROWS = 20
_PREAMBLE_ROWS = 8


def read_pair_table(lines: Iterable[str], name: str, request: Request) -> Bitext:
    rows, separator = read_rows(list(lines), name)
    if rows and rows[0].cells[0].startswith("sep="):  # Excel's note of the separator.
        del rows[0]
    if not rows:
        return Bitext(name)
    if not separator:
        raise InputError(f"{name} has no two columns, parted by tabs, commas or semicolons")
    choice, header = _find_header(rows, name, request)
    if header is None:
        body = rows[_title_rows(rows) :]
        width = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    else:
        body = [row for row in rows[header + 1 :] if row.cells != rows[header].cells]
        width = len(rows[header].cells)
    if body and body[0] is not rows[0]:
        log.info("%s: the pairs start on line %d", name, body[0].line)
    choice = choice or _first_text_columns(body[:SAMPLE_ROWS], max(width, 2), name)
    # A stray tab is rare, and a note in a later column common; with commas it is the reverse.
    is_strict = separator != "\t" or (not request.columns and (header is not None or width <= 2))
    return Bitext(name, choice.languages).add(_pairs(body, choice, width, is_strict, name))


def _find_header(rows: list[Row], name: str, request: Request) -> tuple[Choice | None, int | None]:
    """The columns, if they are named or asked for, and the header's row, if there is one."""
    width = max(len(row.cells) for row in rows[:SAMPLE_ROWS])
    named = {name_key(c) for c in map(str, request.columns or ()) if not c.isdecimal()}
    for k in _top(rows):
        row = rows[k]
        if named and named <= set(map(name_key, row.cells)):
            return _asked(row.cells, name, request, True), k
        choice = None if request.columns else choose_fields(row.cells, request, name)
        if choice and not all(_is_word(row, rows, column) for column in choice[:2]):
            return choice, k
        if request.columns and not named and _names_columns(row.cells):
            return _asked(row.cells, name, request, True), k
    if named:
        first = list_names(rows[_title_rows(rows)].cells)
        raise InputError(f"{name} has no columns {list_names(sorted(named))}; it starts {first}")
    return _asked([""] * width, name, request, False) if request.columns else None, None


def _top(rows: list[Row]) -> list[int]:
    """The rows that may be a header: down to the first full one, or the first after a preamble."""
    top = rows[:_TOP_ROWS]
    usual = Counter(map(_filled, rows[:SAMPLE_ROWS])).most_common(1)[0][0]
    full = next((k for k, row in enumerate(top) if _filled(row) >= max(usual, 2)), 0)
    apart = (k for k in range(1, len(top[:_PREAMBLE_ROWS])) if top[k].line > top[k - 1].line + 1)
    return [*range(full + 1), *(k for k in apart if k > full)]


def _is_word(head: Row, rows: list[Row], column: int) -> bool:
    """`is` and `est` are language codes too, but a column's name does not recur in its text."""
    word = head.cells[column].strip().lower()
    cells = (
        row.cells[column : column + 1] for row in rows[:SAMPLE_ROWS] if row.cells != head.cells
    )
    return len(word) <= 3 and any(word in "".join(cell).lower().split() for cell in cells)


def _names_columns(cells: list[str]) -> bool:
    try:
        return choose_fields(cells, Request(), "") is not None
    except InputError:  # It names more than two languages.
        return True


def _asked(names: list[str], name: str, request: Request, has_header: bool) -> Choice:
    source, target = (find_column(names, c, name, has_header) for c in request.columns or ())
    return Choice(source, target)


def _title_rows(rows: list[Row]) -> int:
    """With no header, a title is a lone cell, or cells set apart from the pairs by an empty row."""
    top = rows[:_TOP_ROWS]
    first = next((k for k, row in enumerate(top) if _filled(row) > 1), 0)
    while first and len(top[first - 1].cells) > 1 and top[first - 1].line + 1 == top[first].line:
        first -= 1
    return first


def _first_text_columns(rows: list[Row], width: int, name: str) -> Choice:
    columns = (
        [r.cells[k] for r in rows if "".join(r.cells[k : k + 1]).strip()] for k in range(width)
    )
    texts = [k for k, cells in enumerate(columns) if _holds_text(cells)]
    source, target = texts[:2] if len(texts) > 1 else (0, 1)
    if width > 2:
        message = "%s: reading columns %d and %d of %d; give --columns for others"
        log.info(message, name, source + 1, target + 1, width)
    return Choice(source, target)


def _holds_text(cells: list[str]) -> bool:
    """As opposed to numbers, perhaps under a name, or one language's code in every row."""
    is_code = len(cells) > 1 and len(set(cells)) == 1 and len(language_in(cells[0]) or "") == 2
    return not is_code and not all(map(is_number, cells[len(cells) > 1 :]))


def _pairs(
    rows: list[Row], choice: Choice, width: int, is_strict: bool, name: str
) -> Iterator[Pair]:
    needed = max(choice.source, choice.target) + 1
    for line, cells in rows:
        if is_strict and len(cells) > max(width, 2) and "".join(cells[max(width, 2) :]).strip():
            raise InputError(
                f"{name}, line {line}: has {len(cells)} cells where the table has {width}; put "
                "quotes round a cell that holds the separator, or in a TSV give --columns"
            )
        if len(cells) < needed:  # Editors strip the separators that end a line.
            cells = cells + [""] * needed
        yield cells[choice.source], cells[choice.target]


def _filled(row: Row) -> int:
    return sum(1 for cell in row.cells if cell.strip())
