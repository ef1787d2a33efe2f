"""From the paths that a user gives to corpora: a file that holds both sides, or a file a side."""

from collections.abc import Sequence
from pathlib import Path

from smt.base.errors import InputError
from smt.base.progress import log
from smt.formats.kinds import (
    are_two_sides,
    holds_both_sides,
    named_kind,
    plain_name,
    seems_to_hold_pairs,
)
from smt.formats.pairs import Languages, choose_languages
from smt.text.languages import language_of

Files = tuple[str] | tuple[str, str]

_HELD_OUT = {"dev", "val", "valid", "validation", "test"}


def find_corpora(paths: Sequence[str], languages: Languages) -> list[Files]:
    """Two line files are a source and a target. Among more, names pair them: a.de with a.en."""
    if len(paths) == 2 and are_two_sides(*paths):
        return [(paths[0], paths[1])]
    files = [path for path in paths if not Path(path).is_dir()]
    corpora = _paired(files, languages, is_ordered=True)
    for folder in (path for path in paths if Path(path).is_dir()):
        corpora += _in_folder(folder, languages)
    return list({tuple(Path(p).resolve() for p in files): files for files in corpora}.values())


def _in_folder(folder: str, languages: Languages) -> list[Files]:
    inside = (path for path in sorted(Path(folder).rglob("*")) if path.is_file())
    files = [p for p in inside if not any(s.startswith(".") for s in p.relative_to(folder).parts)]
    has_train = any(_first_name(path) == "train" for path in files)
    useful = [
        str(path)
        for path in files
        if not (has_train and _first_name(path) in _HELD_OUT)
        and not (named_kind(str(path)) == "mo" and path.with_suffix(".po").exists())
    ]
    corpora = _paired(useful, languages, is_ordered=False)
    corpora = [found for found in corpora if len(found) == 2 or seems_to_hold_pairs(found[0])]
    if not corpora:
        raise InputError(f"{folder} holds no parallel text in a format that smt reads")
    read = {path for found in corpora for path in found}
    if unread := [path.name for path in files if str(path) not in read]:
        log.info("%s: passed over %s", folder, ", ".join(unread[:8]) + ", ..." * (len(unread) > 8))
    return corpora


def _paired(paths: Sequence[str], languages: Languages, is_ordered: bool) -> list[Files]:
    groups: dict[tuple[str, ...], dict[str, str]] = {}
    for path in paths:
        language = None if named_kind(path) else language_of(path)
        key = _without_language(path, language) if language else (path,)
        if language and language in groups.get(key, {}):  # Such as a.en and a.en.gz.
            key = (path,)
        groups.setdefault(key, {})[language or ""] = path
    corpora: list[Files] = []
    for sides in groups.values():
        if len(sides) == 1 or all(map(holds_both_sides, sides.values())):
            corpora += [(path,) for path in sides.values()]
        else:
            corpora.append(_source_and_target(sides, languages, is_ordered))
    return corpora


def _source_and_target(sides: dict[str, str], languages: Languages, is_ordered: bool) -> Files:
    name = " and ".join(sides.values())
    if not is_ordered and not any(languages):
        raise InputError(f"say which of {name} is the source, with --source-language")
    source, target = choose_languages(list(sides), languages, f"the corpus of {name}")
    one, other = (source[0], target[0]) if source and target else list(sides)[:2]
    return sides[one], sides[other]


def _without_language(path: str, language: str) -> tuple[str, ...]:
    name = plain_name(path)
    parts = name.name.split(".")
    last = max(k for k in range(len(parts)) if language_of(f"x.{parts[k]}") == language)
    return (str(name.parent), *parts[:last], "", *parts[last + 1 :])


def _first_name(path: Path) -> str:
    return path.name.partition(".")[0].lower()
