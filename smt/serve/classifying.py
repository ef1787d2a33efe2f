"""The endpoint for classifiers."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import Field
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.responses import Response

from smt.classify.classifier import Classifier
from smt.classify.frame import Frame, as_string
from smt.serve import limits
from smt.serve.bodies import FORM, JSON, Parameters, documented, read
from smt.serve.limits import require_at_most
from smt.serve.service import service_of

router = APIRouter(tags=["Classifiers"])

Cell = str | bool | int | Annotated[float, Field(allow_inf_nan=False)] | None
Row = str | Annotated[dict[str, Cell], Field(fail_fast=True)]


class Classify(Parameters):
    q: Row | Annotated[list[Row], Field(max_length=limits.MAX_TEXTS, fail_fast=True)] = Field(
        description="A text, a row as an object with a key for each column, or a list of either"
    )
    model: str | None = Field(None, description="Which classifier, from /models", examples=[""])


@router.post("/classify", **documented(Classify, JSON, FORM))
async def classify(request: Request) -> Response:
    """The label, every label's posterior and the features that decided; a list for a list."""
    service = service_of(request)
    asked = await read(request, Classify, service.lanes)
    classifier = service.models.classifier(asked.model)
    given = asked.q if isinstance(asked.q, list) else [asked.q]
    labels, names = len(classifier.classes_), classifier.layout_.used
    require_at_most(len(given) * labels, limits.MAX_POSTERIORS, "rows times labels")
    rows = [_cells(row, names) for row in given]
    require_at_most(sum(len(c) for row in rows for c in row), limits.MAX_CHARACTERS, "characters")

    def size_of(row: list[str]) -> int:
        return labels + len(row) + sum(map(len, row)) // 10  # Counting is quicker than searching.

    job = partial(explain_rows, classifier)
    results = b",".join(await service.lanes.map(job, rows, size_of, request.is_disconnected))
    return Response(b"[%b]" % results if isinstance(asked.q, list) else results, media_type=JSON)


def explain_rows(classifier: Classifier, rows: Sequence[list[str]]) -> list[bytes]:
    """JSON for each row. A frame is passed, as a classifier takes a bare string for a path."""
    columns = dict(zip(classifier.layout_.used, map(list, zip(*rows, strict=True)), strict=True))
    frame = Frame(columns, len(rows), True, "q", decimal=".", is_matched=True)
    return [to_json(explanation.to_json()) for explanation in classifier.explain(frame)]


def _cells(row: Row, names: list[str]) -> list[str]:
    if isinstance(row, str) and len(names) == 1:
        return [row]
    if isinstance(row, str) or not all(name in row for name in names):
        keys = ", ".join(names)
        raise HTTPException(400, f"Invalid request: a row must be an object with the keys {keys}")
    return [as_string(row[name]) for name in names]
