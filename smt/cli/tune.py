"""`smt tune`"""

import shlex
from typing import Any

import click

from smt.cli import inputs, options


@click.command()
@click.argument("model")
@inputs.corpus
@click.option("-o", "--output", metavar="MODEL", help="Save the result here.  [default: in place]")
@options.seed
@inputs.reading
@options.threads
@options.quiet
def tune(model: str, corpus: tuple[str, ...], output: str | None, **settings: Any) -> None:
    """Tune a translator's weights on new pairs.

    The pairs should be like the text you will translate, and not among those it was trained on.
    Some hundreds are enough. CORPUS is whatever `smt train` takes.
    """
    from smt.base.progress import log
    from smt.base.storage import check_destination
    from smt.translate import training
    from smt.translate.translator import Translator

    translator, output = Translator.load(model), output or model
    check_destination(output)
    training.tune(translator, corpus, **settings).save(output)
    log.info("Saved. Translate with: smt decode %s FILE", shlex.quote(output))
