"""`smt tag`"""

import shlex

import click

from smt.cli import options


@click.group()
def tag() -> None:
    """Label each token of a sentence."""


@tag.command()
@click.argument("file")
@options.model_output
@click.option("--order", default=3, show_default=True, metavar="N", help="Of the tags' n-grams.")
@options.encoding
@options.threads
@options.quiet
def train(file: str, output: str, order: int, encoding: str) -> None:
    """Train a tagger on tagged text.

    FILE has a sentence of word_TAG tokens on each line. Or it has a word and its tag on each
    line, and a blank line after each sentence.

    \b
    Example:
      smt tag train tagged.txt -o tagger
      echo "Time flies ." | smt decode tagger
    """
    from smt.base.progress import log
    from smt.base.storage import check_destination
    from smt.tag.tagger import Tagger

    check_destination(output)
    Tagger.train(options.file_or_stdin(file), order=order, encoding=encoding).save(output)
    log.info("Saved. Tag with: smt decode %s FILE", shlex.quote(output))
