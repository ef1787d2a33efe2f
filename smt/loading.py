"""Opening a model folder, whatever kind of model it holds."""

from collections.abc import Iterable
from functools import partial
from pkgutil import resolve_name
from typing import Any

from smt.base.saved import open_model
from smt.base.storage import PathLike, Record

# By name, so that opening one kind of model imports none of the others.
KINDS = {
    "aligner": "smt.aligner.aligner:Aligner",
    "classifier": "smt.classify.classifier:Classifier",
    "corrector": "smt.correct.corrector:Corrector",
    "language-model": "smt.lm.ngram:NgramModel",
    "tagger": "smt.tag.tagger:Tagger",
    "translator": "smt.translate.translator:Translator",
}
DECODERS = ("translator", "corrector", "tagger")
"""The kinds that turn lines into lines, with `nbest_all`."""


def load(folder: PathLike, kinds: Iterable[str] = KINDS, *, verify: bool = False) -> Any:
    """Open a saved model. Its arrays are mapped, not read; `verify` checks every byte of them."""

    def read(kind: str, record: Record) -> Any:
        return resolve_name(KINDS[kind]).from_record(record)

    return open_model(folder, {kind: partial(read, kind) for kind in kinds}, verify=verify)
