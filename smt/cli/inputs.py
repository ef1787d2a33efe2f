"""How the commands that read parallel text name it."""

from collections.abc import Callable
from itertools import takewhile
from typing import TYPE_CHECKING, Any

import click

from smt.cli import options

if TYPE_CHECKING:
    from smt.formats.pairs import Request

corpus = click.argument("corpus", nargs=-1, required=True)

_READING = [
    click.option(
        "--source-language", metavar="CODE", help="Such as de or ja.  [default: as the files say]"
    ),
    click.option("--target-language", metavar="CODE", help="Likewise, for the target."),
    click.option(
        "--columns",
        nargs=2,
        metavar="SOURCE TARGET",
        help="A table's columns, by name or number, or the keys in JSON Lines.",
    ),
    options.encoding,
]


def reading(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_READING):
        command = option(command)
    return command


def request(
    source_language: str | None,
    target_language: str | None,
    columns: tuple[str, str] | None,
    encoding: str,
) -> Request:
    """The options of `reading`, as the reader takes them."""
    from smt.formats.pairs import Request

    return Request(encoding, (source_language, target_language), columns)


class TakesDev(click.Command):
    """`--dev` takes two line files, or any number that hold both sides. click alone cannot."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        rest = [part for a in args for part in (a.split("=", 1) if a[:6] == "--dev=" else [a])]
        spelt_out = []
        while rest:
            spelt_out.append(rest.pop(0))
            if spelt_out[-1] == "--dev" and (paths := _dev_paths(rest)):
                spelt_out[-1:] = [f"--dev={path}" for path in paths]
                del rest[: len(paths)]
        return super().parse_args(ctx, spelt_out)


def _dev_paths(arguments: list[str]) -> list[str]:
    from smt.formats.kinds import holds_both_sides

    paths = list(takewhile(lambda argument: not argument.startswith("-"), arguments))
    return paths if paths and holds_both_sides(paths[0]) else paths[:2]
