"""A translator as a Moses model that scores each derivation as we do without word classes."""

import contextlib
import re
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from smt.base.errors import ModelError
from smt.base.progress import log, stage
from smt.base.storage import PathLike
from smt.channels.stored import StoredChannel
from smt.channels.unknown import COPY_SCORE, UNKNOWN_FEATURE
from smt.lm.ngram import NgramModel
from smt.model.noisy_channel import NoisyChannel
from smt.moses.escapes import escape
from smt.moses.functions import LONGEST_PHRASE, PRIOR, TABLE, TURNS, convert
from smt.moses.layout import Layout
from smt.moses.table_writer import table_lines
from smt.options import Reordering
from smt.translate.translator import Translator
from smt.tuning.tuner import WITHOUT_CLASSES

INI = "moses.ini"

_FILES = {TABLE: "phrase-table.gz", TURNS: "reordering-table.gz", PRIOR: "lm.arpa.gz"}
_FITS_INI = re.compile(r"[^\s#=]+")


def export_moses(translator: Translator, folder: PathLike) -> None:
    """Write moses.ini and its files in a new or empty folder. They appear once all are whole."""
    _check_model(Layout.of(translator), translator.model)
    if translator.model.classes:
        log.info("Moses has no prior of word classes, so these weights are those tuned without it.")
        weights = translator.training.get(WITHOUT_CLASSES, {})
        translator = replace(
            translator, model=translator.model.with_parts(classes=None, weights=weights)
        )
    folder, layout, model = Path(folder), Layout.of(translator), translator.model
    if folder.exists() and not (folder.is_dir() and _is_empty(folder)):
        raise ModelError(f"cannot export to {folder}: choose a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as name:
        partial = Path(name)
        with stage("Phrase table"):
            _write_tables(model.channel, layout, partial)
        with stage("Language model"):
            model.prior.to_arpa(partial / _FILES[PRIOR], escape)
        (partial / INI).write_bytes(_ini(model, layout, folder.resolve()).encode())
        for file in sorted(partial.iterdir(), key=lambda file: file.name == INI):
            file.rename(folder / file.name)


def _is_empty(folder: Path) -> bool:
    return all(path.name.startswith(".") for path in folder.iterdir())


def _check_model(layout: Layout, model: NoisyChannel) -> None:
    reordering, lengths = model.channel.reordering, model.channel.listing.shapes.book[:, 0]
    is_linear = np.array_equal(reordering.jumps, Reordering.linear(reordering.limit).jumps)
    faults = {
        "learnt table of jumps": not is_linear,
        "way of scoring orientation": bool(reordering.turn_features) and not layout.turns,
        "neural networks": model.rescorer is not None,
        "empty translations": not lengths.all(),
        "prior, which is not an n-gram model": not isinstance(model.prior, NgramModel),
        "channel, which has no scores": TABLE not in layout.functions,
    }
    if found := [fault for fault, is_found in faults.items() if is_found]:
        raise ModelError(
            f"Moses cannot express this model's {' or its '.join(found)}; "
            "one trained with --preset standard can be exported"
        )


def _write_tables(channel: StoredChannel, layout: Layout, folder: Path) -> None:
    from xopen import xopen

    with contextlib.ExitStack() as stack:
        paths = [folder / _FILES[kind] for kind in (TABLE, TURNS) if kind in layout.functions]
        files = [stack.enter_context(xopen(path, "wb", threads=0)) for path in paths]
        for batches in table_lines(channel, layout):
            for file, lines in zip(files, batches, strict=True):
                file.write(lines.data)


def _ini(model: NoisyChannel, layout: Layout, folder: Path) -> str:
    # Moses looks for relative paths in its working folder, but cannot read every absolute one.
    home = folder if _FITS_INI.fullmatch(str(folder)) else Path()
    weights = _weights(model, layout)
    sections: dict[str, list[str]] = {
        "input-factors": ["0"],
        "mapping": ["0 T 0"],
        "distortion-limit": [str(model.channel.reordering.limit)],
        "max-phrase-length": [str(max(model.channel.index.longest, LONGEST_PHRASE))],
        "feature": [_function(kind, model, layout, home) for kind in layout.functions],
        "weight": [
            f"{name}= {' '.join(map(repr, convert(weights, features)))}"
            for name, features in layout.functions.values()
        ],
    }
    return "\n".join(
        "".join(f"{line}\n" for line in (f"[{name}]", *lines)) for name, lines in sections.items()
    )


def _function(kind: str, model: NoisyChannel, layout: Layout, home: Path) -> str:
    name, features = layout.functions[kind]
    table = f"num-features={len(features)} input-factor=0 output-factor=0"
    arguments = {
        TABLE: f"{table} table-limit={model.search.options}",
        TURNS: f"{table} type={layout.turns and layout.turns.name}",
        PRIOR: f"factor=0 order={model.prior.order}",
    }
    rest = f" {arguments[kind]} path={home / _FILES[kind]}" if kind in arguments else ""
    return f"{kind} name={name}{rest}"


def _weights(model: NoisyChannel, layout: Layout) -> dict[str, float]:
    """Moses's table scores a copied word 0, so what ours charges moves to the unknown penalty."""
    weights, copy = dict(model.weights), model.channel.columns
    charge = sum(weights[name] * copy[name] for name in layout.functions[TABLE].features)
    weights[UNKNOWN_FEATURE] += charge / COPY_SCORE
    return weights
