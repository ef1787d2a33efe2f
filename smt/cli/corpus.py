"""`smt corpus list` and `smt corpus get`"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from smt.cli import options

if TYPE_CHECKING:
    from smt.text.catalogue import Entry

_catalogue = click.option(
    "--catalogue", metavar="FILE", help="A catalogue to use in place of ours."
)


@click.group()
def corpus() -> None:
    """List and download parallel corpora."""


@corpus.command("list")
@_catalogue
@options.as_json
def list_corpora(catalogue: str | None, as_json: bool) -> None:
    """Show each corpus with its licence and credit."""
    from smt.text.catalogue import read_catalogue

    entries = read_catalogue(catalogue).values()
    options.print_lines(map(_as_json, entries) if as_json else ["\n\n".join(map(_card, entries))])


@corpus.command()
@click.argument("name")
@click.option("-o", "--output", metavar="FOLDER", help="Where to put it.  [default: ./NAME]")
@_catalogue
@options.quiet
def get(name: str, output: str | None, catalogue: str | None) -> None:
    """Fetch a corpus and print the command that trains on it.

    The files are named train.de, dev.de, test.de and so on, and none is ever overwritten. The
    corpus called sample needs no network.
    """
    from smt.base.progress import log
    from smt.text.catalogue import find_entry
    from smt.text.download import get_corpus

    entry = find_entry(name, catalogue)
    folder = get_corpus(entry, output)
    log.info("%s\n\nIt is in %s. To train on it:", _card(entry), folder)
    options.print_lines([_train_command(entry, folder)])


def _card(entry: "Entry") -> str:
    rows = [entry.description, f"Credit: {entry.credit}", f"Licence: {entry.licence}"]
    title = f"{entry.name} ({', '.join(map(str, entry.languages))})"
    return "\n  ".join(map(str, filter(None, [title, *rows, entry.homepage])))


def _as_json(entry: "Entry") -> str:
    files = {name: file._asdict() for name, file in entry.files.items()}
    return options.json_line({**vars(entry), "files": files})


def _train_command(entry: "Entry", folder: Path) -> str:
    train, dev = (
        [folder / f"{part}.{code}" for code in entry.languages[:2]] for part in ("train", "dev")
    )
    command = ["smt", "train", *train, "-o", f"{entry.name}-model"]
    command += ["--dev", *dev] if all(map(Path.exists, dev)) else []
    command += ["--pretokenized"] if entry.pretokenized else []
    return shlex.join(map(str, command))
