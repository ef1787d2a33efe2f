"""`smt align`, `smt filter`, `smt dictionary` and `smt links`"""

import io
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import click

from smt.cli import inputs, options

if TYPE_CHECKING:
    from smt.aligner.aligned import AlignedText
    from smt.formats.reading import Parallel
    from smt.text.lines import Text

_HEURISTICS = "intersection, union, grow-diag, grow-diag-final or grow-diag-final-and"
_FOR_READING = (
    "encoding",
    "columns",
    "source_language",
    "target_language",
    "keep_text",
    "skip_long",
)
_FOR_TRAINING = ("method", "dictionary", "sample")
_CORPUS_PARAMETERS: list[Callable[..., Any]] = [
    click.argument("corpus", nargs=-1),
    options.pretokenized,
    click.option(
        "--method",
        metavar="NAME",
        help="joint, or an IBM model trained each way: model1 to model5, diagonal or hmm.  "
        "[default: joint]",
    ),
    click.option("--save", metavar="ALIGNER", help="Folder to save the trained aligner in."),
    click.option("--model", metavar="ALIGNER", help="Use a saved aligner, and train none."),
    click.option("--dictionary", metavar="FILE", help="Source and target words, as a prior."),
    click.option(
        "--sample",
        type=int,
        metavar="N",
        help="Train on at most N pairs, and align them all.  [default: 2000000]",
    ),
    inputs.reading,
    options.threads,
    options.memory,
    options.work,
    options.cluster,
    options.quiet,
]


def _takes_corpus(command: Callable[..., None]) -> Callable[..., None]:
    for parameter in reversed(_CORPUS_PARAMETERS):
        command = parameter(command)
    return command


@click.command()
@_takes_corpus
@click.option(
    "--links",
    metavar="RULE",
    help=f"posterior, forward, backward, {_HEURISTICS}.  [default: posterior]",
)
@click.option("--threshold", type=float, metavar="P", help="The confidence that a link must pass.")
@click.option("--json", "as_json", is_flag=True, help="Print tokens, offsets and confidences too.")
@click.option("--scores", is_flag=True, help="Print each pair's score in place of its links.")
@click.option("--draw", type=click.IntRange(1), metavar="LINE", help="Print one pair as SVG.")
def align(as_json: bool, scores: bool, draw: int | None, **settings: Any) -> None:
    """Link the words of parallel text.

    Prints a line of i-j links for each pair: source token i, target token j, counted from 0. CORPUS
    is whatever `smt train` takes; without it, `source ||| target` lines on standard input,
    which a saved aligner answers as they arrive.

    Give --pretokenized to count the tokens between white space. Otherwise smt splits the text
    itself, and --json shows how.

    \b
    smt align corpus.de corpus.en --pretokenized --save de-en > corpus.links
    echo "ein hund ||| a dog" | smt align --model de-en
    """
    if as_json + scores + bool(draw) > 1:
        raise click.UsageError("give only one of --json, --scores and --draw")
    if draw:
        text = _aligned(**settings)
        if draw > len(text):
            raise click.ClickException(f"there is no line {draw}: the text has {len(text):,}")
        options.print_lines([text[draw - 1].to_svg()])
        return
    for number, text in enumerate(_aligned_parts(keep_text=as_json, as_arriving=True, **settings)):
        if as_json:
            sys.stdout.writelines(f"{options.json_line(pair.to_json())}\n" for pair in text)
        elif scores:
            for shard in text.scores_by_shard():
                options.print_lines(f"{score:.4f}" for score in shard.tolist())
        else:
            if number == 0:
                _say_what_is_counted(text)
            sys.stdout.buffer.writelines(text.printed())
        sys.stdout.flush()


@click.command("filter")
@_takes_corpus
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    required=True,
    metavar="FILE",
    help="A new file for the pairs that are kept; give two, or one for `source ||| target`.",
)
@click.option("--min-score", type=float, metavar="X", help="[default: chosen from the text]")
@click.option("--keep", type=float, metavar="SHARE", help="Keep the best pairs: 0.8 is 80%.")
def filter_corpus(
    outputs: tuple[str, ...], min_score: float | None, keep: float | None, **settings: Any
) -> None:
    """Drop the pairs that are not translations.

    \b
    smt filter crawl.de crawl.en -o clean.de -o clean.en
    """
    from smt.aligner.filtering import check_cutoff, check_outputs, filter_pairs
    from smt.base.progress import log

    check_outputs(outputs)
    check_cutoff(min_score, keep)
    text = _aligned(skip_long=True, **settings)
    selection = filter_pairs(text, min_score=min_score, keep=keep)
    selection.write(*outputs)
    log.info("%s", selection)


@click.command()
@_takes_corpus
@click.option(
    "--min-count", type=click.IntRange(1), metavar="N", help="Of an entry's links.  [default: 2]"
)
@click.option(
    "--min-strength",
    type=click.FloatRange(0, 1),
    metavar="X",
    help="1 is two words that are always linked to each other.  [default: 0.15]",
)
def dictionary(min_count: int | None, min_strength: float | None, **settings: Any) -> None:
    """Make a bilingual dictionary from parallel text.

    \b
    smt dictionary corpus.de corpus.en > de-en.tsv
    """
    from smt.aligner.dictionary import as_tsv

    limits = _given({"min_count": min_count, "min_strength": min_strength})
    sys.stdout.write(as_tsv(_aligned(keep_text=False, **settings).dictionary(**limits)))


@click.group()
def links() -> None:
    """Score and combine files of i-j links."""


@links.command()
@click.argument("found", metavar="LINKS")
@click.argument("gold")
@click.option("--one-based", is_flag=True, help="GOLD counts its tokens from 1.")
@options.encoding
@options.as_json
def evaluate(found: str, gold: str, as_json: bool, **settings: Any) -> None:
    """Give AER, precision and recall against gold links.

    In GOLD, i-j is a sure link and i?j a possible one. Either file may be -, for standard input.
    """
    from smt.aligner.evaluation import evaluate_links

    scores = evaluate_links(*_two_files(found, gold), **settings)
    options.print_lines([options.json_line(scores.to_json()) if as_json else str(scores)])


@links.command()
@click.argument("forward")
@click.argument("backward")
@click.option(
    "--links",
    "heuristic",
    default="grow-diag-final-and",
    show_default=True,
    metavar="RULE",
    help=f"{_HEURISTICS}.",
)
@options.encoding
def symmetrize(forward: str, backward: str, heuristic: str, encoding: str) -> None:
    """Combine the links of two directions.

    Both files have the source index first, as fast_align and eflomal write them.
    """
    from smt.align.symmetrize import symmetrize
    from smt.aligner.pharaoh import format_links, paired_up, read_links

    one, other = paired_up(*(read_links(text, encoding) for text in _two_files(forward, backward)))
    sys.stdout.buffer.write(format_links(symmetrize(one.links, other.links, heuristic)))


def _aligned(**settings: Any) -> AlignedText:
    return next(_aligned_parts(as_arriving=False, **settings))


def _aligned_parts(
    corpus: tuple[str, ...], save: str | None, model: str | None, as_arriving: bool, **settings: Any
) -> Iterator[AlignedText]:
    """The text under a saved aligner, or under one that is trained on it."""
    from smt.aligner.aligner import Aligner
    from smt.base.storage import check_destination

    if not corpus and sys.stdin.isatty():
        raise click.UsageError("give a source file and a target file, or a file that holds both")
    left: Parallel = corpus
    right = None
    if len(corpus) == 2 and "-" in corpus:
        left, right = _two_files(*corpus)
    elif corpus in ((), ("-",)):
        left = options.file_or_stdin(None)
    settings = _given(settings)
    reading = {name: settings.pop(name) for name in _FOR_READING if name in settings}
    if model is not None:
        if unfit := [name for name in _FOR_TRAINING if name in settings] + ["save"] * bool(save):
            raise click.UsageError(f"--{unfit[0]} is for training, not --model")
        aligner = Aligner.load(model).using(**settings)
        if as_arriving and right is None and isinstance(left, io.BufferedIOBase):
            return aligner.align_arriving(left, **reading)
        return iter([aligner.align_all(left, right, **reading)])
    if save is not None:
        check_destination(save)
    aligner, text = Aligner.train_and_align(left, right, **reading, **settings)
    if save is not None:
        aligner.save(save)
    return iter([text])


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def _two_files(one: str, other: str) -> tuple[Text, Text]:
    if one == other == "-":
        raise click.UsageError("only one file can be -, for standard input")
    return options.file_or_stdin(one), options.file_or_stdin(other)


def _say_what_is_counted(text: AlignedText) -> None:
    from smt.base.progress import log

    if not text.pipeline.source.orthography.pretokenized:
        log.info(
            "The indices count smt's own tokens, which --json shows. "
            "To count the tokens between white space, give --pretokenized."
        )
