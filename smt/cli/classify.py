"""`smt classify`"""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import click

from smt.cli import options


def table_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options for reading FILE, which reaches the command as a TableFile."""

    @click.option(
        "--separator", metavar="CHARACTER", help='Such as , or ; or tab; "" for plain lines.'
    )
    @click.option("--header/--no-header", default=None, help="Whether a row names the columns.")
    @click.option("--decimal", type=click.Choice([".", ","]), help="The mark in numbers.")
    @options.encoding
    @options.threads
    @options.quiet
    @functools.wraps(command)
    def with_file(file: str, separator: str | None, **rest: Any) -> None:
        from smt.classify.files import TableFile

        separator = "\t" if separator in ("tab", "\\t") else separator
        how = {name: rest.pop(name) for name in ("encoding", "header", "decimal")}
        command(file=TableFile(options.file_or_stdin(file), separator=separator, **how), **rest)

    return with_file


def _pairs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    if bad := [item for item in given if "=" not in item]:
        raise click.BadParameter(f"{bad[0]!r} is not of the form {option.metavar}")
    return dict(item.rsplit("=", 1) for item in given) or None


def _priors(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    if given == ("uniform",):
        return "uniform"
    pairs = _pairs(context, option, given)
    return pairs and {label: click.FLOAT(share, option, context) for label, share in pairs.items()}


kind_option = click.option(
    "--kind",
    "kinds",
    multiple=True,
    callback=_pairs,
    metavar="COLUMN=KIND",
    help="Treat a column as text, category or number, or ignore it.  [default: inferred]",
)


@click.group()
def classify() -> None:
    """Label texts or the rows of a table, and say why.

    FILE is a CSV or TSV table, or a folder with a subfolder of texts for each label.
    """


@classify.command()
@click.argument("file")
@options.model_output
@click.option("--label", metavar="COLUMN", help="The labels' column: a name, or a number from 1.")
@kind_option
@click.option(
    "--channel",
    metavar="NAME",
    help="For text: multinomial, complement, bernoulli or ngram (a language model a label).",
)
@click.option("--features", metavar="TERMS", help="Such as words, words:1-2 or chars:2-5.")
@click.option(
    "--weighting",
    metavar="NAME",
    help="counts, presence, tfidf, log-tfidf, entropy or entropy-idf.",
)
@click.option("--smoothing", type=float, metavar="K", help="Add K to counts, and choose nothing.")
@click.option(
    "--prior",
    "priors",
    multiple=True,
    callback=_priors,
    metavar="LABEL=P",
    help="Once for each label, or `uniform`.  [default: counted]",
)
@click.option("--discriminative", is_flag=True, help="Fit a log-linear P(label | row) instead.")
@click.option("--penalty", type=float, metavar="L2", help="Of the discriminative model.")
@options.as_json
@table_options
def train(file: Any, output: str, label: str | None, as_json: bool, **settings: Any) -> None:
    """Train a classifier. Cross-validation chooses the settings that you leave out.

    Rows with an empty label join in, by EM.

    \b
    Example:
      smt classify train mail.csv -o spam --label kind
    """
    from smt.base.storage import check_destination
    from smt.classify.classifier import Classifier

    check_destination(output)
    classifier = Classifier(**settings).fit(file, label=label)
    classifier.save(output)
    summary = classifier.summary()
    options.print_lines([options.json_line(summary)] if as_json else _describe(summary))


@classify.command()
@click.argument("model")
@click.argument("file", default="-")
@click.option("--json", "as_json", is_flag=True, help="Print an object a row, with posteriors.")
@click.option("--explain", is_flag=True, help="Show Bayes' rule and the features that decided.")
@table_options
def predict(model: str, file: Any, as_json: bool, explain: bool) -> None:
    """Print a label for each row of FILE, or of standard input.

    \b
    Example:
      echo "Win a free cruise" | smt classify predict spam --explain
    """
    from smt.loading import load

    classifier = load(model, ["classifier"])
    frame = classifier.read(file)
    if not as_json:
        answers = classifier.explain(frame) if explain else classifier.predict(frame).tolist()
        options.print_lines(f"{answer}\n" if explain else str(answer) for answer in answers)
        return
    if explain:
        results = (explanation.to_json() for explanation in classifier.explain(frame))
    else:
        scores = classifier.scores(frame)
        results = (
            {"label": scores.labels[best], "posterior": dict(zip(scores.labels, row, strict=True))}
            for best, row in zip(scores.best, scores.posteriors.tolist(), strict=True)
        )
    files = [{"file": file} for file in frame.files] if frame.files else [{}] * frame.size
    options.print_lines(options.json_line(r | f) for r, f in zip(results, files, strict=True))


@classify.command()
@click.argument("model")
@click.argument("file")
@options.as_json
@table_options
def evaluate(model: str, file: Any, as_json: bool) -> None:
    """Report accuracy, figures for each label and the confusion matrix.

    \b
    Example:
      smt classify evaluate spam held-out.csv
    """
    from smt.loading import load

    report = load(model, ["classifier"]).evaluate(file)
    options.print_lines([options.json_line(report.to_json()) if as_json else str(report)])


def _describe(summary: dict[str, Any]) -> Iterator[str]:
    yield f"Learnt {len(summary['labels']):,} labels from {summary['rows']:,} rows."
    for name, kind in summary["columns"].items():
        weight = summary["weights"].get(name, 1)
        yield f"  {kind:8}  {name}" + (f"  (weight {weight:.2g})" if weight != 1 else "")
    yield "Settings: " + ", ".join(f"{name} {value}" for name, value in summary["settings"].items())
    if (accuracy := summary["cross_validated_accuracy"]) is not None:
        yield f"Cross-validated accuracy: {accuracy:.2%}"
