"""Reading moses.ini: `[section]` headings, each followed by its values, one to a line."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from smt.base.errors import InputError
from smt.base.progress import log
from smt.moses.functions import (
    DISTORTION,
    LONGEST_PHRASE,
    PHRASES,
    PRIOR,
    TABLE,
    TURNS,
    UNKNOWNS,
    WORDS,
)
from smt.moses.turns import TurnModel
from smt.options import MAX_DISTORTION
from smt.text.lines import read_lines

_USUAL_TABLE_LIMIT = 20
_READ = {"feature", "weight", "distortion-limit", "max-phrase-length"}
# These say how hard to search or what to print, and leave the model as it is.
_HARMLESS = re.compile(
    r"threads|verbose|v|stack|s|stack-diversity|beam-threshold|b|early-discarding-threshold"
    r"|cube-pruning-.*|max-(partial-)?trans-opt.*|(segment-)?time-out|.*n-best.*|print-.*"
    r"|report-.*|output-(search-graph.*|word-graph|hypo-score|unknowns)|translation-details"
    r"|alignment-output-file|sort-word-alignment|input-file|start-translation-id|description"
    r"|(mbr|lmbr)-.*|min(phr|lexr)-memory|no-cache|clean-lm-cache|cpu-affinity-.*|server.*"
)
_ALLOWED_VALUES = {
    "input-factors": {"0"},
    "output-factors": {"0"},
    "mapping": {"0 T 0", "T 0"},
    "search-algorithm": {"0", "1"},
    "inputtype": {"0"},
    "xml-input": {"pass-through"},
    "weight-file": {""},
}
_OFF = {"0", "false", "no"}
_ANY_FUNCTION = {"name", "num-features", "tuneable", "tuneable-components", "verbosity"}
_ARGUMENTS = {
    UNKNOWNS: set(),
    WORDS: set(),
    PHRASES: set(),
    DISTORTION: set(),
    TABLE: {"path", "table-limit", "cache-size", "filterable"},
    TURNS: {"path", "type"},
    PRIOR: {"path", "order", "lazyken", "load"},
}
_ZERO_ARGUMENTS = {"factor", "input-factor", "output-factor", "oov-feature"}
_BINARY_TABLE = re.compile(r"ProbingPT|PhraseDictionary(Compact|OnDisk|Binary)")


class Function(NamedTuple):
    """A line of the [feature] section."""

    kind: str
    name: str
    arguments: dict[str, str]
    weights: list[float]


@dataclass(frozen=True)
class Configuration:
    """A moses.ini that we can honour in full. It has at most one function of each kind."""

    path: Path
    functions: dict[str, Function]
    distortion_limit: int
    longest_phrase: int
    table_limit: int  # 0 is no limit.

    @property
    def turns(self) -> TurnModel | None:
        function = self.functions.get(TURNS)
        return TurnModel.parse(function.arguments["type"]) if function else None

    def file(self, kind: str) -> Path:
        """A function's file. Models get moved, so it is also looked for beside moses.ini."""
        named = Path(self.functions[kind].arguments["path"])
        for place in (self.path.parent / named, named, self.path.parent / named.name):
            for path in (place, Path(f"{place}.gz")):
                if path.is_file():
                    log.info("%s is %s", self.functions[kind].name, path)
                    return path
        raise InputError(f"{self.path} names {named}, but there is no such text file")


def read_configuration(path: Path) -> Configuration:
    ini = _Ini(path)
    weights = ini.weights()
    functions = ini.functions(weights)
    limit = ini.integer("distortion-limit", -1)
    faults = [*_function_faults(functions), *_setting_faults(ini, limit)]
    names = {function.name for function in functions}
    faults += [f"the weight of {name} (no such feature)" for name in weights if name not in names]
    if faults:
        raise InputError(f"{path}: cannot honour {'; '.join(faults)}")
    by_kind = {function.kind: function for function in functions}
    longest = ini.integer("max-phrase-length", LONGEST_PHRASE)
    table_limit = int(by_kind[TABLE].arguments.get("table-limit", _USUAL_TABLE_LIMIT))
    return Configuration(path, by_kind, limit, longest, table_limit)


class _Ini:
    """Each section's lines, with their numbers."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.sections: dict[str, list[tuple[int, str]]] = {}
        section = None
        for number, raw in enumerate(read_lines(path), 1):
            line = " ".join(raw.partition("#")[0].split())
            if line.startswith("[") and line.endswith("]"):
                section = self.sections.setdefault(line[1:-1].strip(), [])
            elif line and section is None:
                raise self.error(number, "expected a heading of moses.ini, such as [feature]")
            elif line and section is not None:
                section.append((number, line))
        if "feature" not in self.sections:
            raise InputError(f"{path} has no [feature] section, as Moses 2.1 and later write")

    def error(self, number: int, cause: str) -> InputError:
        return InputError(f"{self.path}, line {number}: {cause}")

    def integer(self, section: str, default: int) -> int:
        for number, line in self.sections.get(section, []):
            if not re.fullmatch(r"-?[0-9]{1,9}", line):
                raise self.error(number, f"expected a whole number for [{section}]")
            return int(line)
        return default

    def weights(self) -> dict[str, list[float]]:
        weights = {}
        for number, line in self.sections.get("weight", []):
            name, _, values = line.partition("=")
            try:
                weights[name.strip()] = numbers = list(map(float, values.split()))
            except ValueError:
                numbers = []
            if not (numbers and all(map(math.isfinite, numbers))):
                raise self.error(number, "expected a feature's name, = and its weights")
        return weights

    def functions(self, weights: dict[str, list[float]]) -> list[Function]:
        functions, unnamed = [], Counter[str]()
        for _, line in self.sections["feature"]:
            kind, *fields = line.split()
            arguments = dict(field.partition("=")[::2] for field in fields)
            name = arguments.get("name", f"{kind}{unnamed[kind]}")
            unnamed[kind] += "name" not in arguments
            usual = [1.0] if kind == UNKNOWNS else []
            functions.append(Function(kind, name, arguments, weights.get(name, usual)))
        return functions


def _setting_faults(ini: _Ini, limit: int) -> list[str]:
    faults = []
    for section, lines in ini.sections.items():
        value = ", ".join(line for _, line in lines)
        is_usual = value in _ALLOWED_VALUES.get(section, _OFF)
        if not (is_usual or section in _READ or _HARMLESS.fullmatch(section)):
            faults.append(f"[{section}] {value}".strip())
    if not 0 <= limit <= MAX_DISTORTION:
        named = "unlimited distortion" if limit < 0 else f"a distortion limit of {limit}"
        faults.append(f"{named} (set [distortion-limit] from 0 to {MAX_DISTORTION})")
    return faults


def _function_faults(functions: list[Function]) -> list[str]:
    faults, seen = [], set()
    for function in functions:
        if _BINARY_TABLE.fullmatch(function.kind):
            faults.append(f"{function.kind} (name the text table with {TABLE} instead)")
        elif function.kind not in _ARGUMENTS:
            faults.append(function.kind)
        else:
            if function.kind in seen:
                faults.append(f"a second {function.kind} ({function.name})")
            faults += [f"{function.name} {fault}" for fault in _argument_faults(function)]
        seen.add(TABLE if _BINARY_TABLE.fullmatch(function.kind) else function.kind)
    return faults + [f"a model with no {kind}" for kind in (TABLE, PRIOR) if kind not in seen]


def _argument_faults(function: Function) -> list[str]:
    kind, _, arguments, weights = function
    faults = [
        f"with {key}={value}" for key, value in arguments.items() if not _fits(kind, key, value)
    ]
    needed = sorted({"path", "type"} & _ARGUMENTS[kind] - arguments.keys())
    faults += [f"with no {key}" for key in needed]
    turns = TurnModel.parse(arguments.get("type", ""))
    scores = len(turns.features) if turns else 1
    expected = arguments.get("num-features", len(weights) or 1) if kind == TABLE else scores
    if not faults and str(len(weights)) != str(expected):
        faults.append(f"with {len(weights)} weights (it needs {expected})")
    return faults


def _fits(kind: str, key: str, value: str) -> bool:
    if key in _ZERO_ARGUMENTS:
        return value == "0"
    if key == "table-limit" and not re.fullmatch(r"[0-9]{1,9}", value):
        return False
    if key == "type" and not TurnModel.parse(value):
        return False
    return key in _ANY_FUNCTION or key in _ARGUMENTS[kind]
