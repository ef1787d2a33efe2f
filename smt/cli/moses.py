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


@click.command("export")
@click.argument("model")
@click.option("-o", "--output", required=True, metavar="FOLDER", help="A new or empty folder.")
@options.threads
@options.quiet
def export_model(model: str, output: str) -> None:
    """Write a translator as a Moses model.

    FOLDER gets moses.ini, a phrase table, a reordering table and an ARPA file, which Moses and
    Moses2 score as smt does, but for the prior of word classes. Their input must be tokenised as
    the model's was, with XML escapes.

    \b
    Example:
      smt export de-en -o de-en-moses
    """
    from pathlib import Path

    from smt.base.progress import log
    from smt.moses.exporting import INI, export_moses
    from smt.translate.translator import Translator

    translator = Translator.load(model)
    export_moses(translator, output)
    log.info("Wrote %s", Path(output, INI))
    if not translator.source.pretokenized:
        log.warning("This model reads raw text. Moses needs it tokenised and truecased alike.")
