"""`smt decode`"""

from collections.abc import Iterator, Sequence
from typing import Any

import click

from smt.cli import options


@click.command()
@click.argument("model")
@click.argument("file", required=False)
@click.option(
    "--beam",
    type=click.IntRange(1),
    metavar="N",
    help="Hypotheses to try for each word; more is slower and surer.  [default: the model's]",
)
@click.option(
    "--nbest",
    type=click.IntRange(1),
    metavar="N",
    help="List up to N distinct answers, as rows of line number, score and text.",
)
@click.option(
    "--json",
    "as_json",
    is_flag=True,
    help="Print an object a line, with the text, score, features and word links.",
)
@click.option(
    "--moses", is_flag=True, help="Print n-best lists in Moses's format, with its features."
)
@options.encoding
@options.threads
@options.quiet
def decode(
    model: str,
    file: str | None,
    beam: int | None,
    nbest: int | None,
    as_json: bool,
    moses: bool,
    encoding: str,
) -> None:
    """Translate, correct or tag FILE, line by line.

    MODEL decides which. Without FILE, each line of standard input is answered as it arrives.

    \b
    Example:
      echo "Ein Hund rennt." | smt decode de-en
    """
    from smt.loading import DECODERS, load
    from smt.text.lines import read_batches

    if moses and as_json:
        raise click.UsageError("give --moses or --json, not both")
    decoder = load(model, DECODERS)
    if moses:
        from smt.moses.layout import Layout

        layout = Layout.of(decoder)
    number = 0
    for lines in read_batches(options.file_or_stdin(file), encoding):
        for answers in _answers(decoder, lines, number + 1, nbest or 1, beam):
            number += 1
            if moses:
                options.print_lines(layout.nbest_line(number - 1, answer) for answer in answers)
            else:
                options.print_lines(_format(number, answers, nbest is not None, as_json))


def _answers(
    decoder: Any, lines: Sequence[str], first: int, n: int, beam: int | None
) -> Iterator[Sequence[Any]]:
    """`nbest_all` for lines numbered from `first`. One that is too large for it is named."""
    from smt.search.beam import TooLargeError

    done = 0
    try:
        for answers in decoder.nbest_all(lines, n, beam=beam):
            yield answers
            done += 1
    except TooLargeError:  # Lines are searched in batches, so find which it was.
        for number, line in enumerate(lines[done:], first + done):
            try:
                yield from decoder.nbest_all([line], n, beam=beam)
            except TooLargeError as error:
                raise TooLargeError(f"line {number:,}: {error}") from error


def _format(number: int, answers: Sequence[Any], as_list: bool, as_json: bool) -> Iterator[str]:
    if as_json:
        rivals = {"nbest": [answer.to_json() for answer in answers]} if as_list else {}
        yield options.json_line(answers[0].to_json() | rivals)
    elif as_list:
        yield from (f"{number}\t{answer.score:.4f}\t{answer.text}" for answer in answers)
    else:
        yield answers[0].text
