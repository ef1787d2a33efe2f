"""`smt explain`"""

import click

from smt.cli import options
from smt.cli.reports import page_output, show


@click.command()
@click.argument("model")
@click.argument("sentence")
@click.option("--instead", metavar="TEXT", help="Say why the translation is not this one.")
@click.option(
    "--beam", type=click.IntRange(1), metavar="N", help="As for decode.  [default: the model's]"
)
@click.option("--glossary", metavar="FILE", help="A table of terms and the translations to use.")
@page_output
@options.as_json
@options.encoding
def explain(
    model: str,
    sentence: str,
    instead: str | None,
    beam: int | None,
    glossary: str | None,
    output: str | None,
    as_json: bool,
    encoding: str,
) -> None:
    """Show every reason for the translation of SENTENCE.

    That is which words gave which, each feature step by step, the rival options and the
    runners-up. Put -- before a sentence that starts with a dash.

    \b
    Example:
      smt explain de-en "Ein Hund rennt."
      smt explain de-en "Ein Hund rennt." --instead "A dog is running." -o why.html
    """
    from smt.explain.explanation import explain_translation
    from smt.loading import load

    if any("\udc80" <= character <= "\udcff" for character in sentence + (instead or "")):
        raise click.UsageError("the text is not in the encoding that this terminal's locale names")
    translator = load(model, ["translator"])
    translator = translator.with_glossary(glossary, encoding) if glossary else translator
    explanation = explain_translation(translator, sentence, instead=instead, beam=beam)
    show(explanation, output, as_json, model)
