"""Localisation: a tenth of a real catalogue is emptied, and filled by a model of the rest."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import sacrebleu

from smt.formats.catalogues import forms_of, open_po

from .harness import Bench, have_peers, print_table


class Outcome(NamedTuple):
    entries: int
    forms: int
    empty: int  # Forms that were not filled.
    chrf: float
    copy_chrf: float  # That of copying the source.


def coreutils(bench: Bench) -> None:
    """GNU coreutils from English into German and Japanese."""
    can_check = have_peers("msgfmt")

    def rows() -> Iterator[tuple[object, ...]]:
        for language in ("de", "ja"):
            original = bench.data / f"formats/po/coreutils.{language}.po"
            gapped, filled, model = (
                bench.work / f"{language}{end}" for end in (".po", "-out.po", "")
            )
            hold_out(original, gapped)
            bench.smt("train", gapped, "--source-language", "en", "-o", model)
            run = bench.smt("decode", model, gapped, "-o", filled, repeat=2)
            verdict = (faults_in(filled) or "passes") if can_check else "not run"
            yield language, *outcome(original, filled), verdict, run.seconds

    header = "language", "entries", "forms", "left empty", "chrF", "chrF of a copy", "msgfmt", "s"
    print_table(header, rows())


def hold_out(original: Path, gapped: Path) -> None:
    """Empty every tenth entry."""
    store = open_po(str(original), "utf-8")
    for unit in list(store.unit_iter())[9::10]:
        unit.target = [""] * len(forms_of(unit.target))
    gapped.write_bytes(bytes(store))


def outcome(original: Path, filled: Path) -> Outcome:
    theirs, ours = (list(open_po(str(p), "utf-8").unit_iter())[9::10] for p in (original, filled))
    sources, references, outputs = [], [], []
    for reference, unit in zip(theirs, ours, strict=True):
        forms = forms_of(reference.target)
        sources += forms_of(unit.source)[-len(forms) :]
        references += forms
        outputs += forms_of(unit.target)
    scores = (sacrebleu.corpus_chrf(texts, [references]).score for texts in (outputs, sources))
    return Outcome(len(ours), len(outputs), outputs.count(""), *scores)


def faults_in(catalogue: Path) -> str:
    """What gettext has against the file, fuzzy entries included."""
    command = "msgfmt", "--check", "--use-fuzzy", "-o", catalogue.with_suffix(".mo"), catalogue
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.stderr if result.returncode else ""


PARTS = [coreutils]
