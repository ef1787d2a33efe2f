"""`smt lm`"""

import shlex
from collections.abc import Callable
from typing import Any

import click

from smt.cli import options


def _numbers(kind: type) -> Callable[[click.Context, click.Parameter, str | None], list[Any]]:
    def parse(context: click.Context, parameter: click.Parameter, text: str | None) -> list[Any]:
        try:
            return [kind(part) for part in (text or "").replace(",", " ").split()]
        except ValueError:
            raise click.BadParameter(f"expected numbers such as {parameter.metavar}") from None

    return parse


@click.group()
def lm() -> None:
    """Train, query, mix and convert n-gram language models.

    LM is a model folder, or an ARPA file, which takes text as pretokenised.
    """


@lm.command()
@click.argument("text")
@options.model_output
@click.option("--order", default=3, show_default=True, metavar="N", help="The longest n-gram.")
@click.option(
    "--smoothing",
    default="kneser-ney",
    show_default=True,
    metavar="NAME",
    help="kneser-ney, witten-bell, interpolation, add-k or maximum-likelihood.",
)
@click.option("--k", type=float, metavar="K", help="What add-k adds to each count.  [default: 1]")
@click.option(
    "--weight",
    type=float,
    metavar="W",
    help="The share that interpolation gives to the longer context.  [default: 0.6]",
)
@click.option(
    "--prune",
    metavar="0,0,1",
    callback=_numbers(int),
    help="Drop n-grams seen at most this often, by order; the last count serves higher orders.",
)
@click.option("--vocabulary-size", type=int, metavar="N", help="Keep only the N commonest words.")
@options.pretokenized
@click.option("--language", metavar="CODE", help="Of raw text.  [default: the file's extension]")
@click.option("--characters", is_flag=True, help="Model characters rather than words.")
@click.option("--no-ends", is_flag=True, help="A Markov chain: do not predict where lines end.")
@options.encoding
@options.threads
@options.memory
@options.work
@options.cluster
@options.quiet
def train(text: str, output: str, no_ends: bool, **settings: Any) -> None:
    """Train a model on TEXT, with one sentence a line.

    TEXT may be compressed, or - for standard input.

    \b
    Example:
      smt lm train train.en -o english --order 5
    """
    from smt.base.storage import check_destination
    from smt.lm.ngram import NgramModel

    check_destination(output)
    _save(NgramModel.train(options.file_or_stdin(text), ends=not no_ends, **settings), output)


@lm.command()
@click.argument("model", metavar="LM")
@click.argument("text")
@options.as_json
@options.encoding
@options.threads
@options.quiet
def perplexity(model: str, text: str, as_json: bool, encoding: str) -> None:
    """Measure how well a model predicts TEXT. Lower is better."""
    from smt.lm.ngram import NgramModel

    result = NgramModel.load(model).perplexity(options.file_or_stdin(text), encoding=encoding)
    options.print_lines([options.json_line(result.to_json()) if as_json else str(result)])


@lm.command()
@click.argument("model", metavar="LM")
@click.argument("text", required=False)
@options.encoding
@options.threads
@options.quiet
def score(model: str, text: str | None, encoding: str) -> None:
    """Print the log10 probability of each line of TEXT, or of standard input."""
    from pathlib import Path

    from smt.base.parallel import imap
    from smt.lm.ngram import NgramModel
    from smt.text.lines import read_batches

    scorer, source = NgramModel.load(model), options.file_or_stdin(text)

    def answer(lines: list[str]) -> str:
        return "\n".join(["%.6f"] * len(lines)) % tuple(scorer.score_all(lines).tolist())

    # Threads read ahead, and the writer of a pipe may be waiting for an answer.
    each = imap if isinstance(source, str) and Path(source).is_file() else map
    for answers in each(answer, read_batches(source, encoding)):
        options.print_lines([answers])


@lm.command()
@click.argument("model", metavar="LM")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE",
    help="Compressed if it ends in .gz, .xz or .bz2.",
)
@options.threads
@options.quiet
def export(model: str, output: str) -> None:
    """Write a model as an ARPA file."""
    from smt.lm.ngram import NgramModel

    NgramModel.load(model).to_arpa(output)


@lm.command("import")
@click.argument("arpa", metavar="FILE")
@options.model_output
@options.encoding
@options.threads
@options.quiet
def import_(arpa: str, output: str, encoding: str) -> None:
    """Turn an ARPA file into a model folder, which opens at once."""
    from smt.base.storage import check_destination
    from smt.lm.ngram import NgramModel

    check_destination(output)
    _save(NgramModel.load(arpa, encoding=encoding), output)


@lm.command()
@click.argument("paths", metavar="LM...", nargs=-1, required=True)
@options.model_output
@click.option("--dev", metavar="TEXT", help="Held-out text to fit the weights on.")
@click.option("--weights", metavar="0.7,0.3", callback=_numbers(float), help="Or give the weights.")
@options.encoding
@options.threads
@options.quiet
def mix(
    paths: tuple[str, ...], output: str, dev: str | None, weights: list[float], encoding: str
) -> None:
    """Mix models into one, which reads text as the first does.

    \b
    Example:
      smt lm mix manuals news.arpa --dev dev.en -o mixed
    """
    from smt.base.progress import log
    from smt.base.storage import check_destination
    from smt.lm import mixing
    from smt.lm.ngram import NgramModel

    if (dev is None) == (not weights):
        raise click.UsageError("give either --dev or --weights")
    check_destination(output)
    models = [NgramModel.load(path) for path in paths]
    if dev is not None:
        weights = mixing.mixture_weights(models, options.file_or_stdin(dev), encoding=encoding)
        log.info("Weights: %s", ",".join(f"{weight:.4g}" for weight in weights))
    _save(mixing.mix(models, weights=weights), output)


def _save(model: Any, folder: str) -> None:
    from smt.base.progress import log

    model.save(folder)
    log.info("Saved. Score text with: smt lm score %s FILE", shlex.quote(folder))
