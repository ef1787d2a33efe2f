"""`smt train`"""

import shlex
from typing import Any

import click

from smt.cli import options


@click.command()
@click.argument("source")
@click.argument("target")
@options.model_output
@click.option(
    "--preset",
    type=click.Choice(["classic"]),
    default="classic",
    show_default=True,
    help="classic is Bayes' rule itself: an IBM word channel and a trigram prior.",
)
@click.option("--dev", nargs=2, metavar="SOURCE TARGET", help="Held-out pairs to report BLEU on.")
@options.pretokenized
@click.option(
    "--source-language", metavar="CODE", help="Such as de or ja.  [default: the file's extension]"
)
@click.option("--target-language", metavar="CODE", help="Likewise, for TARGET.")
@click.option("--order", type=int, metavar="N", help="Of the n-gram prior.  [default: 3]")
@click.option(
    "--distortion-limit",
    type=int,
    metavar="N",
    help="How many words the search may jump over.  [default: chosen from the data]",
)
@options.encoding
@options.threads
@options.quiet
def train(source: str, target: str, output: str, **settings: Any) -> None:
    """Train a translator on parallel text.

    Line n of TARGET is the translation of line n of SOURCE. The files may be compressed.

    \b
    Example:
      smt train train.de train.en -o de-en
    """
    from smt.base.progress import log
    from smt.base.storage import check_destination
    from smt.translate import training

    check_destination(output)
    training.train(source, target, **settings).save(output)
    log.info("Saved. Translate with: smt decode %s FILE", shlex.quote(output))
