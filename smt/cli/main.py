"""The `smt` command: its subcommands, and how errors reach the user."""

import atexit
import gc
import io
import logging
import os
import sys
from typing import Any

import click

from smt import __version__
from smt.base.errors import SmtError
from smt.cli.align import align, dictionary, filter_corpus, links
from smt.cli.classify import classify
from smt.cli.cluster import cluster
from smt.cli.corpus import corpus
from smt.cli.correct import correct
from smt.cli.decode import decode
from smt.cli.evaluate import evaluate
from smt.cli.explain import explain
from smt.cli.info import info
from smt.cli.lm import lm
from smt.cli.moses import export_model, import_model
from smt.cli.serve import serve
from smt.cli.tag import tag
from smt.cli.train import train
from smt.cli.tune import tune


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Turn whatever a user can put right into one line and a non-zero exit."""
        try:
            result = self._invoke_blaming_damage(ctx)
            sys.stdout.flush()
            return result
        except SmtError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException("there is not enough memory for this job") from error
        except BrokenPipeError:
            raise  # click ends quietly, as a command piped into `head` should.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error

    def _invoke_blaming_damage(self, ctx: click.Context) -> Any:
        """Opening a model leaves its large arrays unread, so damage may show only in use."""
        try:
            return super().invoke(ctx)
        except (ArithmeticError, LookupError, MemoryError, ValueError) as error:
            if not isinstance(error, SmtError):
                from smt.base.saved import verify_opened

                verify_opened()
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="smt")
def smt() -> None:
    """Statistical translation, and whatever else came through a noisy channel."""


smt.add_command(train)
smt.add_command(tune)
smt.add_command(decode)
smt.add_command(explain)
smt.add_command(serve)
smt.add_command(import_model)
smt.add_command(export_model)
smt.add_command(align)
smt.add_command(filter_corpus)
smt.add_command(dictionary)
smt.add_command(links)
smt.add_command(lm)
smt.add_command(classify)
smt.add_command(cluster)
smt.add_command(correct)
smt.add_command(tag)
smt.add_command(evaluate)
smt.add_command(info)
smt.add_command(corpus)


def main() -> None:
    # Our threads do the parallel work. A BLAS pool would only slow NumPy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # Collecting all that Numba has loaded would take 0.1 s more.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    log = logging.getLogger("smt")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    smt()
