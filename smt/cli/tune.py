"""`smt tune`"""

import shlex

import click

from smt.cli import options


@click.command()
@click.argument("model")
@click.argument("source")
@click.argument("target")
@click.option("-o", "--output", metavar="MODEL", help="Save the result here.  [default: in place]")
@options.seed
@options.encoding
@options.threads
@options.quiet
def tune(
    model: str, source: str, target: str, output: str | None, seed: int, encoding: str
) -> None:
    """Tune a translator's weights on new pairs.

    The pairs should be like the text you will translate, and not among those it was trained on.
    Some hundreds are enough.
    """
    from smt.base.progress import log
    from smt.base.storage import check_destination
    from smt.translate import training
    from smt.translate.translator import Translator

    translator, output = Translator.load(model), output or model
    check_destination(output)
    training.tune(translator, source, target, seed=seed, encoding=encoding).save(output)
    log.info("Saved. Translate with: smt decode %s FILE", shlex.quote(output))
