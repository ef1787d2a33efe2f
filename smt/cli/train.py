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
    type=click.Choice(["standard", "classic"]),
    default="standard",
    show_default=True,
    help="standard has phrases and tuned weights. classic is Bayes' rule itself, word by word.",
)
@click.option(
    "--dev",
    nargs=2,
    metavar="SOURCE TARGET",
    help="Held-out pairs to tune on and to score.  [default: standard holds some out]",
)
@options.pretokenized
@click.option(
    "--source-language", metavar="CODE", help="Such as de or ja.  [default: the file's extension]"
)
@click.option("--target-language", metavar="CODE", help="Likewise, for TARGET.")
@click.option(
    "--target-text",
    multiple=True,
    metavar="FILE",
    help="More text in the target language, for the prior. Repeatable.",
)
@click.option(
    "--lm", metavar="LM", help="A ready prior: a language model's folder or an ARPA file."
)
@click.option("--order", type=int, metavar="N", help="Of the prior.  [default: 5; classic 3]")
@click.option(
    "--distortion-limit",
    type=int,
    metavar="N",
    help="How many words the search may jump over.  [default: chosen from the data]",
)
@options.seed
@options.encoding
@options.threads
@options.quiet
def train(source: str, target: str, output: str, **settings: Any) -> None:
    """Train a translator on parallel text.

    Line n of TARGET is the translation of line n of SOURCE. The files may be compressed. If
    training is interrupted, the same command goes on from its last finished stage.

    \b
    Example:
      smt train train.de train.en -o de-en
    """
    from smt.base.progress import log
    from smt.translate import training

    training.train(source, target, output=output, **settings)
    log.info("Saved. Translate with: smt decode %s FILE", shlex.quote(output))
