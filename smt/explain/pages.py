"""HTML from the templates beside this module. Every value is escaped, and stays text."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from smt.explain import display

if TYPE_CHECKING:
    import jinja2
    from markupsafe import Markup


def page(template: str, title: str, **values: Any) -> str:
    return _render("page", title=title, body=f"{template}.html", **values)


def fragment(template: str, **values: Any) -> str:
    """For a notebook. Its styles reach nothing outside it."""
    return _render("fragment", body=f"{template}.html", **values)


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.html").render(values)


@cache
def _environment() -> jinja2.Environment:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("smt.explain"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: display.visible(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = display.number, display.signed, display.term, display.or_nothing, display.fact
    environment.filters.update({function.__name__: function for function in filters})
    environment.globals.update(headlines=display.HEADLINES, link_grid=_link_grid)
    return environment


def _link_grid(
    source: Sequence[str], target: Sequence[str], links: Iterable[tuple[int, int]]
) -> Markup:
    """`draw_grid` escapes its labels itself."""
    from markupsafe import Markup

    from smt.aligner.drawing import draw_grid

    rows, columns = (list(map(display.visible, words)) for words in (source, target))
    return Markup(draw_grid(rows, columns, ((i, j, 1.0) for i, j in links)))
