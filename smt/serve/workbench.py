"""What the page asks for: the models, phrases and their links, other options, and explanations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request
from pydantic import Field
from starlette.responses import HTMLResponse, JSONResponse, Response

from smt.explain.explanation import explain as explain_line
from smt.serve import limits
from smt.serve.bodies import FORM, JSON, Parameters, documented, read
from smt.serve.documents import read_text
from smt.serve.lanes import TURN
from smt.serve.service import service_of
from smt.translate.revising import Option, Phrase, Revision

router = APIRouter(tags=["The page"])

_OPTIONS_EFFORT = 4  # Times that of translating the line.


@dataclass(frozen=True)
class Pick:
    """Characters start..end - 1 of a line, counted from 0, are to become these words."""

    line: int
    start: int
    end: int
    words: Annotated[tuple[str, ...], Field(max_length=255, fail_fast=True)]


class Revise(Parameters):
    q: str = Field(max_length=limits.MAX_PAGE_CHARACTERS)
    model: str | None = None
    picks: list[Pick] = Field([], max_length=limits.MAX_PICKS, fail_fast=True)

    def lines(self) -> list[tuple[str, list[Phrase]]]:
        lines = [(line, list[Phrase]()) for line in read_text(self.q).lines]
        for pick in self.picks:
            if 0 <= pick.line < len(lines):
                lines[pick.line][1].append(Phrase(pick.start, pick.end, pick.words))
        return lines


class ListOptions(Revise):
    line: int = Field(0, ge=0)
    start: int
    end: int


class Explain(Parameters):
    q: str = Field(max_length=limits.MAX_EXPLAINED_CHARACTERS)
    model: str | None = None
    instead: str | None = Field(None, max_length=limits.MAX_EXPLAINED_CHARACTERS)
    format: Literal["json", "html"] = "json"


@router.get("/models")
async def models(request: Request) -> list[dict[str, Any]]:
    """The name and kind of each model, with its languages or its columns and labels."""
    served = service_of(request).models
    translators = [
        {
            "name": name,
            "kind": "translator",
            "source": {"code": pair.source.code, "name": pair.source.name},
            "target": {"code": pair.target.code, "name": pair.target.name},
            "pretokenized": pair.translator.source.pretokenized,
        }
        for name, pair in served.pairs.items()
    ]
    classifiers = [
        {
            "name": name,
            "kind": "classifier",
            "columns": [{"name": c, "kind": one.layout_.kinds[c]} for c in one.layout_.used],
            "labels": list(one.trained_.labels),
        }
        for name, one in served.classifiers.items()
    ]
    return [*translators, *classifiers]


@router.post("/phrases", **documented(Revise, JSON))
async def phrases(request: Request) -> list[Revision]:
    """Translate each line around the picks, and say where its words and phrases are."""
    service = service_of(request)
    asked = await read(request, Revise, service.lanes)
    reviser = service.models.pair(asked.model).reviser

    def revise(lines: Sequence[tuple[str, list[Phrase]]]) -> list[Revision]:
        return [reviser.revise(*line) for line in lines]

    lines = asked.lines()
    return await service.lanes.map(revise, lines, lambda s: len(s[0]), request.is_disconnected)


@router.post("/options", **documented(ListOptions, JSON))
async def options(request: Request) -> list[Option]:
    """What some words of a line might become, each with the best sentence that has it."""
    service = service_of(request)
    asked = await read(request, ListOptions, service.lanes)
    reviser, lines = service.models.pair(asked.model).reviser, asked.lines()
    if asked.line >= len(lines):
        return []
    line, picks = lines[asked.line]
    size = _OPTIONS_EFFORT * len(line)
    return await service.lanes.run(size, reviser.options, line, asked.start, asked.end, picks)


@router.post("/explain", **documented(Explain, JSON, FORM))
async def explain(request: Request) -> Response:
    """What `smt explain` says of one line, as data or as a page."""
    service = service_of(request)
    asked = await read(request, Explain, service.lanes)
    translator = service.models.pair(asked.model).translator

    def respond() -> Response:
        found = explain_line(translator, asked.q, instead=asked.instead)
        is_page = asked.format == "html"
        return HTMLResponse(found.to_html()) if is_page else JSONResponse(found.to_dict())

    return await service.lanes.run(TURN + 1, respond)
