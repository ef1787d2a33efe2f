"""`smt serve`"""

import contextlib
from importlib.util import find_spec

import click

from smt.cli import options

_EXTRA = ("fastapi", "fastapi_offline", "python_multipart", "uvicorn")


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=5000,
    show_default=True,
    metavar="N",
    help="0 takes any free port.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="Where to listen. 0.0.0.0 lets in other machines, with no password.",
)
@click.option(
    "--allow-host",
    "hosts",
    multiple=True,
    metavar="NAME",
    help="A name that clients or a proxy call this server by. Repeatable.",
)
@click.option(
    "--allow-origin",
    "origins",
    multiple=True,
    metavar="URL",
    help="A website whose pages may call this server, or * for all. Repeatable.",
)
@options.threads
@options.quiet
def serve(
    models: tuple[str, ...], port: int, host: str, hosts: tuple[str, ...], origins: tuple[str, ...]
) -> None:
    """Serve translators and classifiers: the LibreTranslate API, and a page to try them on.

    Write a MODEL as de:en=FOLDER to give a translator's languages.

    \b
    Example:
      smt serve de-en ja-en spam
    """
    from smt.base.errors import MissingExtraError

    if not all(map(find_spec, _EXTRA)):
        raise MissingExtraError("smt serve", "serve")
    for origin in origins:
        if "://" not in origin and origin not in ("*", "null"):
            raise click.UsageError(f"give --allow-origin with its scheme, as in https://{origin}")
    from smt.serve import server
    from smt.serve.guard import Access

    def announce(url: str) -> None:
        options.print_lines([f"Serving on {url}"])

    with contextlib.suppress(KeyboardInterrupt):
        server.serve(models, host, port, Access(hosts, origins), announce)
