"""Format 2: what the record of each kind of model holds, in the notation of `schema`.

Kernels rely on these types and sizes. They never rely on the values in a large array, which
opening does not read. The numbers here belong to the format, whatever later releases train.
"""

from typing import Any

from smt.base.schema import Size, Table, Within, each, each_value, optional
from smt.base.storage import Record

_UNSIGNED = "uint8|uint16|uint32"
_FAR = 1e30  # Past any real score or count, and within a float32.
_NUMBER, _SHARE = Within(-1e9, 1e9), Within(0.0, 1.0)
_ARC = {
    "label": Table("int32", 0),
    "weight": Table("float32", high=_FAR, logs=True),
    "target": Table("int32", 0),
}

_MEMORY = {
    "keys": Table("uint64[*]", rising=True),
    "blocks": Table("uint8[memory bytes]"),
    "offsets": Table("int64[*]", 0, "memory bytes", rising=True),
}


def _real(low: float, high: float) -> Any:
    """A float for a kernel, to which a whole number would be another type."""
    return lambda value: Within(low, high) if type(value) is float else float


def _offsets(rows: str, values: str) -> Table:
    return Table(f"int64[{rows}+1]", 0, values, rising=True)


def _ids(size: str, among: str, types: str = "int32") -> Table:
    return Table(f"{types}[{size}]", 0, f"{among}-1")


def _amounts(form: str) -> Table:
    return Table(form, 0, _FAR)


def _vocabulary(words: str) -> Record:
    return {
        "spellings": Table(f"uint8[{words} bytes]"),
        "offsets": _offsets(words, f"{words} bytes"),
        "table": Table("int32[*]", -1, f"{words}-1"),
    }


def _orthography(name: str) -> Record:
    truecaser = {
        "forms": _vocabulary(f"{name} forms"),
        "keys": _vocabulary(f"{name} keys"),
        "best": _ids(f"{name} keys", f"{name} forms"),
        "capitalizes": bool,
    }
    return {
        "language": optional(str),
        "pretokenized": bool,
        "truecaser": optional(truecaser),
        "marks": each_value(str),
    }


def _ngrams(words: str) -> Record:
    return {
        "order": Within(1, 64),
        "smoothing": str,
        "reading": {"orthography": _orthography(words), "characters": bool},
        "vocabulary": _vocabulary(words),
        "arcs": Table("record[*]", fields=_ARC),
    }


def _packed(name: str, rows: str, book: str, columns: str) -> list[Table]:
    return [_ids(rows, name, _UNSIGNED), Table(f"{book}[{name},{columns}]", -_FAR, _FAR, logs=True)]


def _blocks(name: str) -> Any:
    """Columns of scores for each option, side by side."""
    return lambda blocks: [
        _packed(f"{name} {k}", "options", "float32", "*") for k in range(len(blocks))
    ]


def _network(hidden: str) -> Record:
    def matrix(rows: int, columns: int) -> Table:
        return Table(f"float32[{rows},{columns}]", -1e4, 1e4)

    weights = {"words out": matrix(192, 192)}
    for name, size in (("forward", 96), ("backward", 96), ("history", 192)):
        weights |= {f"{name} in": matrix(192, 3 * size), f"{name} on": matrix(size, 3 * size)}
    for name, size in (("source", 384), ("target", 384), ("first", 192), ("second", 192)):
        weights |= {f"{name} in": matrix(192, size), f"{name} out": matrix(size, 192)}
    return {
        "observed": Table("float16[observed,192]", -1e4, 1e4),
        "hidden": Table(f"float16[{hidden},192]", -1e4, 1e4),
        "bias": Table(f"float32[{hidden}]", -1e4, 0),
        "weights": weights,
        "from_right": bool,
    }


def _translator(record: Record) -> Record:
    hidden = "hidden" if "hidden" in record else "words"
    index = {
        "text": Table("uint16|int32[observed text]"),
        "starts": Table("uint32[phrases]", 0, "observed text"),
        "lengths": Table("uint8[phrases]"),
        "directory": Table("uint32[*]", 0, "phrases", rising=True),
        "longest": Within(1, 255),
    }
    listing = {
        "text": _ids("text", hidden, _UNSIGNED),
        "starts": Table(f"{_UNSIGNED}[options]", 0, "text"),
        "shapes": _packed("shapes", "options", "uint32", "*"),
        "features": _blocks("features"),
        "turns": _blocks("turns"),
    }
    reordering = {
        "jumps": lambda jumps: [_NUMBER] * (len(jumps) | 1),  # From -limit to limit.
        "turn_features": lambda names: [str] * (8 if names else 0),
    }
    return {
        "training": dict,
        "source": _orthography("source"),
        "target": _orthography("target"),
        "weights": each_value(_NUMBER),
        "search": {"beam": int, "options": int, "margin": Within(0.0, 1e308)},
        "prior": _ngrams("words"),
        "hidden": _vocabulary(hidden) if "hidden" in record else type(None),
        "memory": optional(_MEMORY),
        "classes": optional({"model": _ngrams("classes"), "classes": _ids(hidden, "classes")}),
        "rescorer": optional(
            {
                "networks": dict.fromkeys(("right to left", "left to right"), _network(hidden)),
                "beam_per_path": Within(1, 1_000_000),
            }
        ),
        "channel": {
            "observed": _vocabulary("observed"),
            "index": index,
            "firsts": Table(f"{_UNSIGNED}[phrases]", 0, "options"),
            "counts": Table(f"{_UNSIGNED}[phrases]", 0, "options"),
            "listing": listing,
            "columns": each_value(_NUMBER),
            "reordering": reordering,
            "guesses": optional(bool),
        },
    }


def _sparse(name: str, rows: str, columns: str) -> Record:
    return {
        "offsets": _offsets(rows, name),
        "columns": _ids(name, columns),
        "values": _amounts(f"float32[{name}]"),
        "width": Size(columns),
    }


def _joint(record: Record) -> Record:
    levels = range(min(max(len(record["counts"]), 1), 16))

    def language(side: str) -> Record:
        return {
            "prefixes": {
                "lengths": [Within(1, 10**6) for _ in levels],
                "vocabularies": [_vocabulary(f"{side} {k}") for k in levels],
            },
            "seen": _amounts(f"float32[{side} {levels[-1]}]"),
            "jumps": _amounts("float64[202,29]"),
            "linked": [_amounts(f"float32[{side} {k}]") for k in levels],
            "unlinked": _real(0.01, 0.99),
        }

    return {
        "source": language("source"),
        "target": language("target"),
        "counts": [_sparse(f"pairs {k}", f"source {k}", f"target {k}") for k in levels],
        "links": _real(0.0, _FAR),
    }


def _ibm(observed: str, hidden: str, method: str) -> Record:
    hmm = {"jumps": _amounts("float64[1,29]"), "null": _SHARE}
    fertile = {
        "model": Within(3, 5),
        "hmm": hmm,
        "classes": {
            "observed": Table(f"int32[{observed}]"),
            "hidden": Table(f"int32[{hidden}]"),
        },
        "fertility": _amounts(f"float64[{hidden},10]"),
        "p1": _real(0.0, 1.0),
        "distortion": _amounts("float64[*,*,201]"),
    }
    positions = {
        "model1": {},
        "model2": {"shapes": Table("int64[*,2]", 0), "values": _amounts("float64[*]")},
        "diagonal": {"null": _SHARE, "tension": Within(0.0, 100.0)},
        "hmm": hmm,
    }
    model = {
        "observed": _vocabulary(observed),
        "hidden": _vocabulary(hidden),
        "lexicon": _sparse(f"{observed} pairs", observed, hidden),
        "method": {method},
        "positions": positions.get(method, fertile),
        "perplexities": each(list),
    }
    return {"model": model, "log_frequencies": Table(f"float64[{observed}]", -_FAR, 0)}


def _aligner(record: Record) -> Record:
    method = record["method"]
    both_ways = {
        "forward": _ibm("target", "source", method),
        "backward": _ibm("source", "target", method),
    }
    return {
        "method": str,
        "source": {"orthography": _orthography("source"), "common_words": each(str)},
        "target": {"orthography": _orthography("target"), "common_words": each(str)},
        "model": _joint if method == "joint" else both_ways,
        "links": str,
        "threshold": optional(_SHARE),
    }


def _column(k: int) -> Record:
    length = Within(1, 10)
    terms = {"unit": {"words", "chars"}, "shortest": length, "longest": length, "is_japanese": bool}
    return {
        "name": str,
        "kind": {"text", "category", "number", "counts"},
        "terms": optional(terms),
        "vocabulary": optional(_vocabulary(f"terms {k}")),
        "width": Within(0, 2**31),
    }


def _lone_factor(k: int, record: Record, column: Record, labels: int) -> Record:
    terms = f"terms {k}-3" if column["vocabulary"] else str(column["width"])
    return _factor(k, record, "1" if column["kind"] == "number" else terms, "", labels)


def _group(record: Record, labels: int) -> Record:
    """Columns of numbers, or of categories, whose channels' arrays are joined."""
    categories = record["categories"].values()
    terms = sum(1 if words is None else len(words) for words in categories)
    factor = _factor(0, record, str(terms), f"{len(categories)},", labels)
    types = {"counts", "gaussian", "linear"}
    return factor | {"type": types, "categories": each_value(optional(each(str)))}


def _factor(k: int, record: Record, terms: str, columns: str, labels: int) -> Record:
    by_label, by_term = f"float64[{columns}{labels}]", f"float64[{terms},{labels}]"
    common = {"rows": _amounts(by_label), "smoothing": Within(0.0, 1e9)}
    channels: dict[str, Record] = {
        "counts": common | {"counts": Table(by_term, 0), "kind": str},
        "gaussian": common | {"means": Table(by_label), "variances": Table(by_label, 0)},
        "linear": {"weights": Table(by_term), "bias": Table(by_label)},
        "ngram": {"models": [_ngrams(f"symbols {k} {label}") for label in range(labels)]},
    }
    return {
        "type": set(channels),
        "channel": channels[record["type"]],
        "weighting": str,
        "scales": optional(Table(f"float64[{terms}]")),
    }


def _classifier(record: Record) -> Record:
    labels, columns = len(record["classes"]), record["trained"]["columns"]
    order = record["trained"].get("order") or columns
    trained = {
        "labels": [str] * labels,
        "prior": Table(f"float64[{labels}]", 0, 1),
        "sizes": _amounts(f"float64[{labels}]"),
        "columns": [_column(k) for k in range(len(columns))],
        "factors": lambda factors: [
            _lone_factor(k, factors[k], column, labels) for k, column in enumerate(columns)
        ],
        "groups": optional(each(lambda group: _group(group, labels))),
        "order": optional(each(str)),
        "weights": Table(f"float64[{len(order)}]", -_FAR, _FAR),
        "settings": dict,
        "discriminative": bool,
        "held_out_accuracy": optional(_SHARE),
    }
    names = each(str)
    layout = {"kinds": each_value(str), "has_header": bool, "derived": names, "numeric": names}
    return {"given": dict, "classes": list, "layout": layout, "trained": trained}


_SPELLING = {
    "rarity": _amounts("float32[words]"),
    "capitals": Table("float32[words]", 0, 1),
    "letters": str,
    "trie": {
        "children": _offsets("nodes", "nodes"),
        "letters": Table("int32[nodes]", 0),
        "words": Table("int32[nodes]", -1, "words-1"),
        "rarity": _amounts("float64[nodes]"),
        "below": Table("uint64[nodes]"),
    },
    "edits": {
        "typed": Table("int64[rules]", 0, rising=True),
        "meant": Table("int64[rules]", 0),
        "costs": Table("float64[rules]", -_FAR, _FAR),
    },
    "new_words": {
        "letters": _ngrams("letters"),
        "affixes": each_value(_SHARE),
        "compounds": optional(bool),
    },
    "error_rate": Within(1e-300, 1.0),
    "novelty": _NUMBER,
}
_EMISSIONS = {
    "shares": Table("float64[tags-3]", 1e-30, 1),
    "clues": _vocabulary("clues"),
    "table": {
        "offsets": _offsets("clues", "cells"),
        "tags": Table("int32[cells]", 0, "tags-4"),
        "counts": _amounts("int64[cells]"),
    },
}

LAYOUTS: dict[str, Any] = {
    "aligner": _aligner,
    "classifier": _classifier,
    "corrector": {"prior": _ngrams("words"), "channel": _SPELLING},
    "language-model": _ngrams("words"),
    "tagger": {"prior": _ngrams("tags"), "channel": _EMISSIONS},
    "translator": _translator,
}
