"""`smt import` and `smt export`"""

import shlex

import click

from smt.cli import options


@click.command("import")
@click.argument("ini", metavar="MOSES_INI")
@options.model_output
@options.threads
@options.quiet
def import_model(ini: str, output: str) -> None:
    """Turn a phrase-based Moses model into a translator.

    MOSES_INI must name text files, which may be compressed: a phrase table, an ARPA language model
    and perhaps a reordering table. The translator takes and prints tokenised text, without Moses's
    XML escapes.

    \b
    Example:
      smt import mert-work/moses.ini -o de-en
    """
    from smt.base.progress import log
    from smt.base.storage import check_destination
    from smt.moses.importing import import_moses

    check_destination(output)
    import_moses(ini).save(output)
    log.info("Saved. Translate tokenised text with: smt decode %s FILE", shlex.quote(output))
