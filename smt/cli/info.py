"""`smt info`"""

import click

from smt.cli import options
from smt.cli.reports import page_output, show


@click.command()
@click.argument("model")
@click.option("--verify", is_flag=True, help="Check every byte, even of the largest arrays.")
@page_output
@options.as_json
def info(model: str, verify: bool, output: str | None, as_json: bool) -> None:
    """Describe a saved model of any kind.

    The page also plots how training went.

    \b
    Example:
      smt info de-en --verify
      smt info de-en -o report.html
    """
    from smt.explain.info import model_info

    show(model_info(model, verify=verify), output, as_json, model)
