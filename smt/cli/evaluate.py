"""`smt evaluate`"""

from typing import Any

import click

from smt.cli import options


@click.command()
@click.argument("hypotheses")
@click.argument("references", nargs=-1, required=True, metavar="REFERENCE...")
@options.pretokenized
@click.option("--lowercase", is_flag=True, help="Ignore case.")
@click.option(
    "--language",
    metavar="CODE",
    help="Language of the references.  [default: from their name or script]",
)
@click.option(
    "--tokenizer",
    metavar="NAME",
    help="BLEU's tokeniser: 13a, intl, none, char, zh or ja-mecab.  [default: by language]",
)
@click.option("--ter", is_flag=True, help="Also give the translation edit rate, which is slower.")
@click.option("--confidence", is_flag=True, help="Give 95% bootstrap confidence intervals.")
@click.option(
    "--baseline", metavar="FILE", help="Another system's output, to test the difference from it."
)
@options.encoding
@options.as_json
def evaluate(
    hypotheses: str,
    references: tuple[str, ...],
    baseline: str | None,
    confidence: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Score translations with BLEU and chrF.

    HYPOTHESES has one translation a line, and so has each REFERENCE. One of the files may be -,
    for standard input.

    \b
    smt decode model test.de | smt evaluate - test.en
    smt evaluate new.en test.en --baseline old.en
    """
    from smt import metrics

    if [hypotheses, baseline, *references].count("-") > 1:
        raise click.UsageError("only one file can be -, for standard input")
    ours, *truths = map(options.file_or_stdin, (hypotheses, *references))
    result = (
        metrics.evaluate(ours, *truths, confidence=confidence, **settings)
        if baseline is None
        else metrics.compare(ours, options.file_or_stdin(baseline), *truths, **settings)
    )
    options.print_lines([options.json_line(result.to_json()) if as_json else str(result)])
