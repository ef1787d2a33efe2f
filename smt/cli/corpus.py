"""`smt corpus list`, `get`, `check` and `split`"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from smt.cli import inputs, options

if TYPE_CHECKING:
    from smt.text.catalogue import Entry

_catalogue = click.option(
    "--catalogue", metavar="FILE", help="A catalogue to use in place of ours."
)


@click.group()
def corpus() -> None:
    """List, download, check and split parallel corpora."""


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


@corpus.command(cls=inputs.TakesDev)
@inputs.corpus
@click.option(
    "--dev", multiple=True, metavar="CORPUS", help="Count its lines that are in training."
)
@options.pretokenized
@inputs.reading
@options.as_json
@options.threads
@options.quiet
def check(
    corpus: tuple[str, ...], dev: tuple[str, ...], pretokenized: bool, as_json: bool, **reading: Any
) -> None:
    """Say what training would keep and leave out, without training.

    CORPUS is whatever `smt train` takes.
    """
    from smt.translate.data import read_training_data

    request = inputs.request(**reading)
    data = read_training_data((corpus, None), list(dev) or None, request, pretokenized, None)
    words = "{source_words:,} source words, {target_words:,} target words".format(**data.account)
    options.print_lines([options.json_line(data.account)] if as_json else [str(data), words])


@corpus.command()
@inputs.corpus
@click.option("-o", "--output", required=True, metavar="FOLDER", help="Where to write the sets.")
@click.option(
    "--dev-size",
    type=float,
    metavar="N",
    help="In pairs, or a share such as 0.05.  [default: a tenth, at most 1,000]",
)
@click.option("--test-size", type=float, metavar="N", help="Likewise.")
@options.seed
@inputs.reading
@options.quiet
def split(
    corpus: tuple[str, ...],
    output: str,
    dev_size: float | None,
    test_size: float | None,
    seed: int,
    **reading: Any,
) -> None:
    """Make train, dev and test sets that share no sentence.

    CORPUS is whatever `smt train` takes. The files are named train.de, dev.de, test.de and so on,
    and none is ever overwritten. Prints the command that trains on them.
    """
    from smt.base.progress import log
    from smt.formats import splitting
    from smt.formats.pairs import Bitext
    from smt.formats.reading import read_bitext
    from smt.text.parallel import Cleaner
    from smt.translate.data import usable_lines

    text = read_bitext(corpus, None, inputs.request(**reading))
    cleaner = Cleaner(text.skipped)
    pairs = zip(*usable_lines(text, "corpus", cleaner), strict=True)
    text = Bitext(text.name, text.languages).add(pairs)
    parts = splitting.split(text, {"test": test_size, "dev": dev_size}, seed)
    files = splitting.write_parts(text, parts, output)
    sizes = ", ".join(f"{parts[name].sum():,} {name}" for name in ("train", "dev", "test"))
    log.info("%s; %s. To train on them:", sizes, cleaner)
    dev = ["--dev", *files["dev"]] if "dev" in files else []
    command = ["smt", "train", *files["train"], "-o", "model", *dev]
    options.print_lines([shlex.join(map(str, command))])


def _card(entry: Entry) -> str:
    rows = [entry.description, f"Credit: {entry.credit}", f"Licence: {entry.licence}"]
    title = f"{entry.name} ({', '.join(map(str, entry.languages))})"
    return "\n  ".join(map(str, filter(None, [title, *rows, entry.homepage])))


def _as_json(entry: Entry) -> str:
    files = {name: file._asdict() for name, file in entry.files.items()}
    return options.json_line({**vars(entry), "files": files})


def _train_command(entry: Entry, folder: Path) -> str:
    train, dev = (
        [folder / f"{part}.{code}" for code in entry.languages[:2]] for part in ("train", "dev")
    )
    command = ["smt", "train", *train, "-o", f"{entry.name}-model"]
    command += ["--dev", *dev] if all(map(Path.exists, dev)) else []
    command += ["--pretokenized"] if entry.pretokenized else []
    return shlex.join(map(str, command))
