"""Options and output that several commands share."""

import io
import json
import logging
import re
import sys
from collections.abc import Iterable
from typing import Any, cast

import click


def _set_threads(context: click.Context, parameter: click.Parameter, count: int | None) -> None:
    if count is not None:
        from smt.base.parallel import use_threads

        context.with_resource(use_threads(count))


def _set_memory(context: click.Context, parameter: click.Parameter, size: str | None) -> None:
    if size is not None:
        from smt.base.budget import use_memory, warn_if_exceeded

        context.with_resource(use_memory(size))
        context.with_resource(warn_if_exceeded())


def _set_work(context: click.Context, parameter: click.Parameter, folder: str | None) -> None:
    if folder is not None:
        from smt.base.work import use_work_folder

        context.with_resource(use_work_folder(folder))


def _set_cluster(context: click.Context, parameter: click.Parameter, address: str | None) -> None:
    if address is not None:
        from smt.base.shards import use_cluster

        # Dask logs the tracebacks behind a lost connection, which we report in one line.
        logging.getLogger("distributed.client").addFilter(lambda record: not record.exc_info)
        context.with_resource(use_cluster(address))


def _set_quiet(context: click.Context, parameter: click.Parameter, quiet: bool) -> None:
    if quiet:
        logging.getLogger("smt").setLevel(logging.WARNING)


threads = click.option(
    "--threads",
    type=int,
    metavar="N",
    callback=_set_threads,
    expose_value=False,
    help="Threads to use; the result is the same at any number.  [default: every core]",
)
memory = click.option(
    "--memory",
    metavar="SIZE",
    callback=_set_memory,
    expose_value=False,
    help="The most memory to use, such as 2G; the result is the same.  [default: 75%]",
)
work = click.option(
    "--work",
    metavar="FOLDER",
    callback=_set_work,
    expose_value=False,
    help="Where a large job keeps its temporary files. A cluster's workers must share it.",
)
cluster = click.option(
    "--cluster",
    metavar="ADDRESS",
    callback=_set_cluster,
    expose_value=False,
    help="Run the heavy stages on the Dask scheduler at this address.",
)
quiet = click.option(
    "-q",
    "--quiet",
    is_flag=True,
    callback=_set_quiet,
    expose_value=False,
    help="Print only warnings and errors on standard error.",
)
encoding = click.option(
    "--encoding", default="utf-8", show_default=True, metavar="NAME", help="Encoding of the input."
)
pretokenized = click.option(
    "--pretokenized", is_flag=True, help="Split on white space and keep the tokens as they are."
)
seed = click.option(
    "--seed", default=0, show_default=True, metavar="N", help="The same seed gives the same result."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
model_output = click.option(
    "-o", "--output", required=True, metavar="MODEL", help="Folder to save the model in."
)


def file_or_stdin(path: str | None) -> str | io.BufferedIOBase:
    """A text to read: standard input if the path is absent or `-`."""
    return cast(io.BufferedIOBase, sys.stdin.buffer) if path is None or path == "-" else path


def print_lines(lines: Iterable[str]) -> None:
    """Print results at once, so that a pipe's reader need not wait."""
    sys.stdout.write("".join(f"{line}\n" for line in lines))
    sys.stdout.flush()


def json_line(value: Any) -> str:
    """Strict JSON on one line, even for readers that break lines at Unicode separators."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    return re.sub("[\x7f-\x9f\u2028\u2029]", lambda sign: f"\\u{ord(sign[0]):04x}", text)
