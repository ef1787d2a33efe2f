"""`smt info`"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from smt.cli import options

_Facts = dict[str, Any]
_RESERVED = 3  # Ids of a vocabulary that are not words.


@click.command()
@click.argument("model")
@click.option("--verify", is_flag=True, help="Check every byte, even of the largest arrays.")
@options.as_json
def info(model: str, verify: bool, as_json: bool) -> None:
    """Describe a saved model of any kind.

    \b
    Example:
      smt info de-en --verify
    """
    from smt.base.saved import open_model
    from smt.base.storage import read_manifest
    from smt.loading import load

    opened = load(model, verify=verify)
    kind, version = opened.KIND, read_manifest(model)["smt_format"]
    facts = opened.summary() if kind == "classifier" else open_model(model, _DESCRIPTIONS)
    size = sum(path.stat().st_size for path in Path(model).iterdir() if path.is_file())
    facts = {"kind": kind, "format": version, "bytes": size, **facts, "verified": verify}
    options.print_lines([options.json_line(facts)] if as_json else _outline(facts, ""))


def _outline(facts: _Facts, indent: str) -> Iterator[str]:
    for key, value in facts.items():
        name = indent + _shown(key)
        if isinstance(value, dict):
            yield from [f"{name}:", *_outline(value, f"{indent}  ")] if value else ()
        elif value is not None:
            yield f"{name}: {_shown(value)}"


def _shown(value: Any) -> str:
    """A stranger's text is escaped, so that it cannot drive the terminal."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.4g}"
    return value if isinstance(value, str) and value.isprintable() else repr(value)


def _words(vocabulary: _Facts) -> int:
    return len(vocabulary["offsets"]) - 1 - _RESERVED


def _side(orthography: _Facts) -> _Facts:
    return {name: orthography[name] for name in ("language", "pretokenized")}


def _prior(record: _Facts) -> _Facts:
    sizes = {"words": _words(record["vocabulary"]), "arcs": len(record["arcs"])}
    return {"order": record["order"], "smoothing": record["smoothing"], **sizes}


def _language_model(record: _Facts) -> _Facts:
    reading = record["reading"]
    return _side(reading["orthography"]) | {"characters": reading["characters"]} | _prior(record)


def _translator(record: _Facts) -> _Facts:
    channel = record["channel"]
    return {
        "source": _side(record["source"]),
        "target": _side(record["target"]),
        "training": record["training"],
        "prior": _prior(record["prior"]),
        "channel": {
            "words": _words(channel["observed"]),
            "phrases": len(channel["firsts"]),
            "options": len(channel["listing"]["starts"]),
            "distortion_limit": len(channel["reordering"]["jumps"]) // 2,
        },
        "search": record["search"],
        "weights": record["weights"],
    }


def _aligner(record: _Facts) -> _Facts:
    sides = {side: _side(record[side]["orthography"]) for side in ("source", "target")}
    return sides | {name: record.get(name) for name in ("method", "links", "threshold")}


def _corrector(record: _Facts) -> _Facts:
    channel = record["channel"]
    facts = {"error_rate": channel["error_rate"], "edit_rules": len(channel["edits"]["costs"])}
    return {"prior": _prior(record["prior"]), "channel": facts}


def _tagger(record: _Facts) -> _Facts:
    channel = record["channel"]
    facts = {"tags": len(channel["shares"]), "clues": _words(channel["clues"])}
    return {"prior": _prior(record["prior"]), "channel": facts}


_DESCRIPTIONS = {
    "aligner": _aligner,
    "corrector": _corrector,
    "language-model": _language_model,
    "tagger": _tagger,
    "translator": _translator,
}
