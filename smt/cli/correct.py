"""`smt correct`"""

import shlex
from typing import Any

import click

from smt.cli import options


@click.group()
def correct() -> None:
    """Correct spelling in context."""


@correct.command()
@click.argument("text")
@options.model_output
@click.option(
    "--errors",
    metavar="PAIRS",
    help="Mistakes to learn from: a misspelling, a tab and its correction on each line.",
)
@click.option(
    "--error-rate",
    type=float,
    metavar="SHARE",
    help="The share of words expected to be wrong; less is more cautious.  [default: 0.05]",
)
@click.option("--order", type=int, metavar="N", help="Of the n-gram prior.  [default: 3]")
@options.encoding
@options.threads
@options.quiet
def train(text: str, output: str, **settings: Any) -> None:
    """Train a spelling corrector on correct TEXT.

    \b
    Example:
      smt correct train books.txt -o speller
      echo "I recieved teh letter." | smt decode speller
    """
    from smt.base.progress import log
    from smt.base.storage import check_destination
    from smt.correct.corrector import Corrector

    check_destination(output)
    given = {name: value for name, value in settings.items() if value is not None}
    Corrector.train(options.file_or_stdin(text), **given).save(output)
    log.info("Saved. Correct with: smt decode %s FILE", shlex.quote(output))
