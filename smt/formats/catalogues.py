"""gettext catalogues: PO, and MO compiled from it."""

import gettext
import re
import struct
from collections.abc import Iterator
from typing import Any

from smt.base.errors import InputError, MissingExtraError
from smt.formats.pairs import Bitext, Pair, Request, language_in
from smt.text.languages import language_of
from smt.text.lines import read_head, read_lines, read_whole

MAX_MO_BYTES = 64_000_000

_CHARSET = r'(?im)^([ \t]*"Content-Type:[^"\n]*charset=) *(?!CHARSET)([\w.:-]+)'


def read_po(path: str, request: Request) -> Bitext:
    return _bitext_of(open_po(path, request.encoding).units, path)


def open_po(path: str, encoding: str) -> Any:
    """The whole catalogue, turned into UTF-8."""
    try:
        from translate.storage.pypo import pofile
    except ImportError as error:
        raise MissingExtraError("Reading PO files", "formats") from error
    text = "".join(f"{line.strip()}\n" for line in _po_lines(path, encoding))
    try:
        return pofile.parsestring(re.sub(_CHARSET, r"\1UTF-8", text, count=1).encode())
    except (ValueError, IndexError) as error:
        raise InputError(f"{path} is not a sound PO file: {str(error)[:200]}") from error


def read_mo(path: str, request: Request) -> Bitext:
    try:
        from translate.storage.base import ParseError
        from translate.storage.mo import mofile
    except ImportError as error:
        raise MissingExtraError("Reading MO files", "formats") from error
    content = read_whole(path, MAX_MO_BYTES)
    try:
        store = mofile.parsestring(content)
    except (ValueError, LookupError, struct.error, ParseError) as error:
        raise InputError(f"{path} is not a sound MO file: {str(error)[:200]}") from error
    return _bitext_of(store.units, path)


def _po_lines(path: str, encoding: str) -> list[str]:
    declared = re.search(_CHARSET, read_head(path).decode("latin-1"))
    try:
        return read_lines(path, declared[2] if declared else encoding)
    except InputError as error:
        if declared and isinstance(error.__cause__, UnicodeError):
            place = str(error).partition("; give")[0]
            raise InputError(f"{place}, as its header says; correct the charset there") from error
        raise


def _bitext_of(units: list[Any], path: str) -> Bitext:
    heading = next((str(unit.target) for unit in units if unit.isheader()), "")
    header = dict(re.findall(r"(?m)^([\w-]+): *(.*?) *$", heading))
    source, target = (
        header[key] if language_in(header.get(key)) else None
        for key in ("X-Source-Language", "Language")
    )
    text = Bitext(path, (source, target or language_of(path.rpartition(".")[0])))
    singular = _singular_form(header.get("Plural-Forms", ""))
    entries = [unit for unit in units if any(forms_of(unit.source)) and not _is_obsolete(unit)]
    sound = [unit for unit in entries if not (unit.isfuzzy() and any(forms_of(unit.target)))]
    text.skipped["fuzzy"] = len(entries) - len(sound)
    return text.add_translated(pair for unit in sound for pair in _pairs_of(unit, singular))


def _is_obsolete(unit: Any) -> bool:
    return bool(getattr(unit, "obsolete", False))


def _singular_form(plural_forms: str) -> int:
    """Which form goes with n = 1. In Arabic or Latvian it need not be the first."""
    rule = re.search(r"plural *=([^;]+)", plural_forms)
    try:
        return gettext.c2py(rule[1].strip())(1) if rule else 0
    except ValueError, ArithmeticError:  # A template's rule is the word EXPRESSION.
        return 0


def _pairs_of(unit: Any, singular: int) -> Iterator[Pair]:
    """Each form with the source that it translates. A language's only form translates both."""
    sources, targets = forms_of(unit.source), forms_of(unit.target)
    if len(targets) == 1:
        return ((source, targets[0]) for source in sources)
    return ((sources[0 if k == singular else -1], target) for k, target in enumerate(targets))


def forms_of(message: Any) -> list[str]:
    return list(map(str, getattr(message, "strings", [message or ""])))
