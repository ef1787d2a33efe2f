"""`smt decode`"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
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
@click.option("--glossary", metavar="FILE", help="A table of terms and the translations to use.")
@click.option(
    "--memory", is_flag=True, help="Answer a line seen in training as it was translated there."
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Write here, once all is done.  [default: standard output]",
)
@options.encoding
@options.threads
@options.work
@options.cluster
@options.quiet
def decode(
    model: str,
    file: str | None,
    beam: int | None,
    nbest: int | None,
    as_json: bool,
    moses: bool,
    glossary: str | None,
    memory: bool,
    output: str | None,
    encoding: str,
) -> None:
    """Translate, correct or tag FILE, line by line.

    MODEL decides which. Without FILE, each line of standard input is answered as it arrives.
    A PO or XLIFF file has its untranslated entries filled and marked for review.

    \b
    Example:
      echo "Ein Hund rennt." | smt decode de-en
      smt decode en-de de.po -o de.po --glossary terms.csv
    """
    from smt.formats.filling import replacing
    from smt.loading import DECODERS, load
    from smt.translate.files import can_fill, fill_file, filled

    if moses and as_json:
        raise click.UsageError("give --moses or --json, not both")
    decoder = load(model, DECODERS)
    is_catalogue = file is not None and can_fill(file)
    if (glossary or memory or is_catalogue) and decoder.KIND != "translator":
        raise click.UsageError("--glossary, --memory, PO and XLIFF are only for translators")
    decoder = decoder.with_glossary(glossary, encoding) if glossary else decoder
    decoder = decoder.with_memory() if memory else decoder
    output = None if output == "-" else output
    if output:
        _check_output(output, model, glossary, None if is_catalogue else file)
    if file and is_catalogue:
        if nbest or as_json or moses:
            raise click.UsageError("--nbest, --json and --moses are for lines, not PO or XLIFF")
        if output:
            fill_file(decoder, file, output, beam=beam, encoding=encoding)
        else:
            sys.stdout.buffer.write(filled(decoder, file, beam, encoding).content)
        return
    results = _results(decoder, file, encoding, beam, nbest, as_json, moses)
    if output:
        with replacing(output) as stream:
            for lines in results:
                stream.write("".join(f"{line}\n" for line in lines).encode())
    else:
        for lines in results:
            options.print_lines(lines)


def _check_output(output: str, model: str, *inputs: str | None) -> None:
    path = Path(output).resolve()
    if path.parent == Path(model).resolve():
        raise click.UsageError(f"{output} is inside the model; write it elsewhere")
    for name in filter(None, inputs):
        if path.is_file() and Path(name).exists() and path.samefile(name):
            raise click.UsageError(f"writing {output} would destroy the input {name}")


def _results(
    decoder: Any,
    file: str | None,
    encoding: str,
    beam: int | None,
    nbest: int | None,
    as_json: bool,
    moses: bool,
) -> Iterator[Iterable[str]]:
    """What to print for each line in turn."""
    from smt.base.shards import map_lines
    from smt.text.lines import read_batches

    layout = None
    if moses:
        from smt.moses.layout import Layout

        layout = Layout.of(decoder)
    is_plain = decoder.KIND == "translator" and not (nbest or as_json or moses)
    answer = decoder.texts if is_plain else partial(decoder.nbest_all, n=nbest or 1)

    def printed(first: int, lines: list[str]) -> Iterator[list[str]]:
        for number, answers in enumerate(_answers(partial(answer, beam=beam), lines, first), first):
            if is_plain:
                yield [answers]
            elif layout:
                yield [layout.nbest_line(number - 1, one) for one in answers]
            else:
                yield list(_format(number, answers, nbest is not None, as_json))

    return map_lines(printed, read_batches(options.file_or_stdin(file), encoding))


def _answers(
    answer: Callable[[Sequence[str]], Iterable[Any]], lines: Sequence[str], first: int
) -> Iterator[Any]:
    """The answer to each line, numbered from `first`. One that is too large is named."""
    from smt.search.beam import TooLargeError

    done = 0
    try:
        for answers in answer(lines):
            yield answers
            done += 1
    except TooLargeError:  # Lines are searched in batches, so find which it was.
        for number, line in enumerate(lines[done:], first + done):
            try:
                yield from answer([line])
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
