"""`smt train`"""

import shlex
from typing import Any

import click

from smt.cli import inputs, options


@click.command(cls=inputs.TakesDev)
@inputs.corpus
@options.model_output
@click.option(
    "--preset",
    type=click.Choice(["standard", "best", "classic"]),
    default="standard",
    show_default=True,
    help="standard has phrases and tuned weights. best adds two small neural networks, and takes "
    "minutes. classic is Bayes' rule itself, word by word.",
)
@click.option(
    "--dev",
    multiple=True,
    metavar="CORPUS",
    help="Held-out pairs to tune on and to score.  [default: standard holds some out]",
)
@options.pretokenized
@inputs.reading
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
    "--word-classes",
    default=128,
    show_default=True,
    metavar="N",
    help="For a second prior, over classes of words. With 0 there is none, as in Moses.",
)
@click.option(
    "--ibm-model",
    metavar="NAME",
    help="For classic: count words, fertility and jumps from this model's links, such as model4.",
)
@click.option(
    "--distortion-limit",
    type=int,
    metavar="N",
    help="How many words the search may jump over.  [default: chosen from the data]",
)
@options.seed
@options.threads
@options.memory
@options.work
@options.cluster
@options.quiet
def train(corpus: tuple[str, ...], dev: tuple[str, ...], output: str, **settings: Any) -> None:
    """Train a translator on parallel text.

    CORPUS is two files, where line n of the second translates line n of the first; or any number
    of TSV, CSV, `source ||| target`, JSON Lines, TMX, XLIFF, PO or MO files, or folders of them.
    Any may be compressed. If training is interrupted, the same command goes on from its last
    finished stage.

    \b
    Examples:
      smt train train.de train.en -o de-en
      smt train memory.tmx po/ --target-language de -o en-de
    """
    from smt.base.progress import log
    from smt.translate import training

    training.train(corpus, dev=list(dev) or None, output=output, **settings)
    log.info("Saved. Translate with: smt decode %s FILE", shlex.quote(output))
