"""From a PO or XLIFF file to the same file with its gaps filled."""

import os

from smt.base.errors import InputError
from smt.base.progress import log
from smt.base.storage import PathLike
from smt.formats.filling import Filled, Filler, replacing
from smt.formats.filling_po import fill_po
from smt.formats.filling_xliff import fill_xliff
from smt.formats.kinds import kind_of_file, named_kind
from smt.text.markup import placeholders
from smt.translate.translator import Translator

_FILLERS = {"po": fill_po, "xliff": fill_xliff}


def can_fill(path: str) -> bool:
    return kind_of_file(path) in _FILLERS


def fill_file(
    translator: Translator,
    path: PathLike,
    output: PathLike,
    *,
    beam: int | None = None,
    encoding: str = "utf-8",
) -> int:
    """Translate a PO or XLIFF file's untranslated entries, and return how many there were.

    They are marked for review. `output` may be `path` itself.
    """
    path, output = os.fspath(path), os.fspath(output)
    if named_kind(output) not in (None, kind_of_file(path)):
        raise InputError(f"{output} is named for another format than that of {path}")
    with replacing(output) as file:
        content, entries = filled(translator, path, beam, encoding)
        file.write(content)
    return entries


def filled(translator: Translator, path: str, beam: int | None, encoding: str) -> Filled:
    if not (fill := _FILLERS.get(kind_of_file(path) or "")):
        raise InputError(f"{path} is neither a PO nor an XLIFF file")
    if translator.source.pretokenized:
        raise InputError(f"{path} holds raw text, but the model was trained on pretokenised text")

    def translate(messages: list[str]) -> list[str]:
        return list(
            map(
                _safe,
                messages,
                map(str, translator.translate_messages(messages, beam=beam)),
                strict=True,
            )
        )

    languages = translator.source.language, translator.target.language
    result = fill(path, encoding, Filler(translate, *languages))
    log.info("Entries filled and marked for review: %s", f"{result.entries:,}")
    return result


def _safe(message: str, translation: str) -> str:
    """Words set side by side can spell a new placeholder. The source is better than a crash."""
    is_sound = translation.strip() and placeholders(translation) == placeholders(message)
    return translation if is_sound else message
