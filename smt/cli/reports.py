"""What `explain` and `info` share: a result that is text, JSON or a page."""

from pathlib import Path
from typing import Any, Protocol

import click

from smt.cli import options


class Report(Protocol):
    def to_dict(self) -> dict[str, Any]: ...

    def to_html(self) -> str: ...


def _check_name(context: click.Context, parameter: click.Parameter, name: str | None) -> str | None:
    """So that a slip cannot put a page in the place of a corpus or a glossary."""
    if name not in (None, "-") and not str(name).lower().endswith((".html", ".htm")):
        raise click.BadParameter("the name of a page must end in .html")
    return name


page_output = click.option(
    "-o",
    "--output",
    metavar="FILE.html",
    callback=_check_name,
    help="Write one self-contained page, in place of the text; - is standard output.",
)


def show(report: Report, output: str | None, as_json: bool, model: str) -> None:
    from smt.formats.filling import replacing

    if output == "-":
        if as_json:
            raise click.UsageError("give --json or -o -, not both")
        options.print_lines([report.to_html()])
    elif output:
        if Path(output).resolve().parent == Path(model).resolve():
            raise click.UsageError(f"{output} is inside the model; write it elsewhere")
        with replacing(output) as stream:
            stream.write(report.to_html().encode())
    if as_json:
        options.print_lines([options.json_line(report.to_dict())])
    elif not output:
        options.print_lines([str(report)])
