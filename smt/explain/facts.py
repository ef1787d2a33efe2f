"""The facts worth showing in each kind of model's record."""

from collections.abc import Callable

from smt.base.storage import Record
from smt.text.vocabulary import FIRST_WORD


def _words(vocabulary: Record) -> int:
    return len(vocabulary["offsets"]) - 1 - FIRST_WORD


def _side(orthography: Record) -> Record:
    return {name: orthography[name] for name in ("language", "pretokenized")}


def _prior(record: Record) -> Record:
    sizes = {"words": _words(record["vocabulary"]), "arcs": len(record["arcs"])}
    return {"order": record["order"], "smoothing": record["smoothing"], **sizes}


def _language_model(record: Record) -> Record:
    reading = record["reading"]
    return _side(reading["orthography"]) | {"characters": reading["characters"]} | _prior(record)


def _parameters(network: Record) -> int:
    arrays = network["observed"], network["hidden"], *network["weights"].values()
    return sum(array.size for array in arrays)


def _translator(record: Record) -> Record:
    channel = record["channel"]
    return {
        "source": _side(record["source"]),
        "target": _side(record["target"]),
        "training": record["training"],
        "prior": _prior(record["prior"]),
        "word_classes": _words(record["classes"]["model"]["vocabulary"])
        if "classes" in record
        else 0,
        "channel": {
            "words": _words(channel["observed"]),
            "phrases": len(channel["firsts"]),
            "options": len(channel["listing"]["starts"]),
            "distortion_limit": len(channel["reordering"]["jumps"]) // 2,
        },
        "networks": {
            name: f"{_parameters(network):,} parameters"
            for name, network in record.get("rescorer", {}).get("networks", {}).items()
        },
        "memory": bool(record.get("memory")),
        "search": record["search"],
        "weights": record["weights"],
    }


def _aligner(record: Record) -> Record:
    sides = {side: _side(record[side]["orthography"]) for side in ("source", "target")}
    facts = sides | {name: record.get(name) for name in ("method", "links", "threshold")}
    if forward := record["model"].get("forward"):  # The default model keeps no history.
        history: dict[str, list[float]] = {}
        for name, perplexity in forward["model"]["perplexities"]:
            history.setdefault(str(name), []).append(perplexity)
        facts["training"] = {"em_perplexity": history}
    return facts


def _corrector(record: Record) -> Record:
    channel = record["channel"]
    facts = {"error_rate": channel["error_rate"], "edit_rules": len(channel["edits"]["costs"])}
    return {"prior": _prior(record["prior"]), "channel": facts}


def _tagger(record: Record) -> Record:
    channel = record["channel"]
    facts = {"tags": len(channel["shares"]), "clues": _words(channel["clues"])}
    return {"prior": _prior(record["prior"]), "channel": facts}


DESCRIPTIONS: dict[str, Callable[[Record], Record]] = {
    "aligner": _aligner,
    "corrector": _corrector,
    "language-model": _language_model,
    "tagger": _tagger,
    "translator": _translator,
}
