"""What a saved model is, and how its training went."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from smt.base.saved import open_model
from smt.base.storage import PathLike, Record, read_manifest
from smt.explain import pages
from smt.explain.display import fact, plain, visible
from smt.explain.facts import DESCRIPTIONS
from smt.explain.plots import training_plots
from smt.loading import load

_HEADLINES = {"dev_bleu": "dev BLEU", "dev_chrf": "dev chrF", "pairs": "training pairs"}


@dataclass(frozen=True, repr=False)
class ModelInfo:
    """The facts of a saved model. It prints as text, and shows in a notebook as a page."""

    name: str
    facts: Record

    def to_dict(self) -> dict[str, Any]:
        """The facts, as JSON values."""
        return plain(self.facts)

    def to_html(self) -> str:
        """A whole page, which has no scripts and loads nothing."""
        return pages.page("info", f"Model: {self.name}", **self._page_values())

    def _repr_html_(self) -> str:
        return pages.fragment("info", **self._page_values())

    def __str__(self) -> str:
        return "\n".join(_outline(self.facts, ""))

    def __repr__(self) -> str:
        return f"<ModelInfo of {self.name!r}: {self.facts['kind']}>"

    def _page_values(self) -> Record:
        facts, training = self.facts, self.facts.get("training", {})
        tables = {"model": {k: v for k, v in facts.items() if not isinstance(v, dict)}}
        tables |= {k: v for k, v in facts.items() if isinstance(v, dict)}
        figures = {label: fact(training[k]) for k, label in _HEADLINES.items() if k in training}
        return {
            "name": self.name,
            "kind": facts["kind"],
            "languages": [facts.get(side, {}).get("language") for side in ("source", "target")],
            "figures": figures | {"on disk": _size(facts["bytes"])},
            "plots": training_plots(training),
            "tables": {title: list(_rows(table, "")) for title, table in tables.items()},
        }


def model_info(folder: PathLike, *, verify: bool = False) -> ModelInfo:
    """Describe a saved model of any kind. `verify` checks every byte of it."""
    opened = load(folder, verify=verify)
    kind, version = opened.KIND, read_manifest(folder)["smt_format"]
    facts = opened.summary() if kind == "classifier" else open_model(folder, DESCRIPTIONS)
    size = sum(path.stat().st_size for path in Path(folder).iterdir() if path.is_file())
    facts = {"kind": kind, "format": version, "bytes": size, **facts, "verified": verify}
    return ModelInfo(Path(folder).resolve().name, facts)


def _outline(facts: Record, indent: str) -> Iterator[str]:
    for key, value in facts.items():
        name = indent + visible(key)
        if isinstance(value, dict):
            yield from [f"{name}:", *_outline(value, f"{indent}  ")] if value else ()
        elif value is not None:
            yield f"{name}: {fact(value)}"


def _rows(facts: Record, prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in facts.items():
        if isinstance(value, dict):
            yield from _rows(value, f"{prefix}{key}: ")
        elif value is not None:
            yield prefix + key, fact(value)


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
