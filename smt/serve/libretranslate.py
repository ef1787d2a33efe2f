"""The LibreTranslate API. Its names, shapes and status codes are what existing clients expect."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from smt.serve import limits
from smt.serve.bodies import FORM, JSON, MULTIPART, Parameters, documented, read
from smt.serve.detection import Detection
from smt.serve.documents import Document, read_html, read_text
from smt.serve.limits import require_at_most
from smt.serve.models import Pair
from smt.serve.service import Service, service_of

router = APIRouter(tags=["LibreTranslate"])

_SURE = 90.0  # The confidence needed to hand a text back as being in the target language already.

Texts = str | Annotated[list[str], Field(max_length=limits.MAX_TEXTS, fail_fast=True)]
Code = Annotated[str, Field(max_length=40)]


class Detect(Parameters):
    q: Texts = Field(description="A text, or a list of texts")

    def texts(self) -> list[str]:
        texts = [self.q] if isinstance(self.q, str) else self.q
        require_at_most(sum(map(len, texts)), limits.MAX_CHARACTERS, "characters")
        return texts


class Translate(Detect):
    source: Code = Field(description="A code from /languages, or auto", examples=["auto"])
    target: Code = Field(description="A code from /languages", examples=["en"])
    format: Literal["text", "html"] = "text"
    alternatives: int = Field(0, le=limits.MAX_ALTERNATIVES, description="How many more to list")
    model: str | None = Field(
        None, description="Which of several models for the pair, from /models", examples=[""]
    )


class Detected(BaseModel):
    language: str
    confidence: float = Field(ge=0, le=100)


class Translated(BaseModel):
    """If q was a list, so is each of these."""

    translatedText: str | list[str]
    detectedLanguage: Detected | list[Detected] | None = None
    alternatives: list[str] | list[list[str]] | None = None


class Listed(BaseModel):
    code: str
    name: str
    targets: list[str]


@router.post(
    "/translate",
    response_model=Translated,
    response_model_exclude_none=True,
    **documented(Translate, JSON, FORM, MULTIPART),
)
async def translate(request: Request) -> dict[str, Any]:
    """Translate plain text line by line, or the text of some HTML."""
    service = service_of(request)
    asked = await read(request, Translate, service.lanes)
    texts, source, columns = asked.texts(), asked.source, dict[str, list[Any]]()
    if source.lower() == "auto":
        detection = await service.lanes.run(0, _source_of, service, asked)
        source, columns["detectedLanguage"] = detection.language, [detection._asdict()] * len(texts)
    pair = service.models.between(source, asked.target, asked.model)
    lists = await _translate(request, pair, asked) if pair else [[text] for text in texts]
    columns["translatedText"] = [best for best, *_ in lists]
    if asked.alternatives > 0:
        columns["alternatives"] = [others for _, *others in lists]
    return {key: cells[0] if isinstance(asked.q, str) else cells for key, cells in columns.items()}


@router.post("/detect", **documented(Detect, JSON, FORM, MULTIPART))
async def detect(request: Request) -> list[Detected]:
    """Which of the served languages a text is in, likeliest first. A list counts as one text."""
    service = service_of(request)
    texts = (await read(request, Detect, service.lanes)).texts()
    if not (ranked := await service.lanes.run(0, service.detector.detect, texts)):
        raise HTTPException(400, "No translator is served")
    likely = ranked[:1] + [other for other in ranked[1:] if other.confidence]
    return [Detected(**detection._asdict()) for detection in likely]


@router.get("/languages")
async def languages(request: Request) -> list[Listed]:
    """Each language, and those that it can be translated into."""
    models = service_of(request).models
    targets = {code: {code} for code in models.languages}
    for pair in models.pairs.values():
        targets[pair.source.code].add(pair.target.code)
    return [
        Listed(code=code, name=language.name, targets=sorted(targets[code]))
        for code, language in models.languages.items()
    ]


@router.get("/frontend/settings")
async def frontend_settings(request: Request) -> dict[str, Any]:
    """What apps ask before they show their form."""
    pairs = service_of(request).models.pairs.values()
    sides = next(({"source": p.source, "target": p.target} for p in pairs), {})
    return {
        "charLimit": limits.MAX_CHARACTERS,
        "frontendTimeout": 100,
        "apiKeys": False,
        "keyRequired": False,
        "suggestions": False,
        "filesTranslation": False,
        "supportedFilesFormat": [],
        "language": {key: {"code": side.code, "name": side.name} for key, side in sides.items()},
    }


@router.get("/health")
async def health() -> dict[str, str]:
    """Answers once the models are loaded and warm."""
    return {"status": "ok"}


def _source_of(service: Service, asked: Translate) -> Detection:
    """The likeliest language that leads to the target, unless the text is surely in that."""
    pairs = service.models.among(asked.model)
    fit = max((pair.target.likeness(asked.target) for pair in pairs), default=0)
    if not fit:
        raise HTTPException(400, f"{asked.target} is not available as a target language")
    pairs = [pair for pair in pairs if pair.target.likeness(asked.target) == fit]
    texts = [text[: limits.MAX_LINE_CHARACTERS] for text in asked.texts()[:10]]
    if asked.format == "html":
        texts = read_html(" ".join(texts)[: limits.MAX_LINE_CHARACTERS], keeps_tags=False).lines
    ranked = service.detector.detect(texts)
    is_done = fit > 1 and ranked[0].language in {pair.target.code for pair in pairs}
    if is_done and ranked[0].confidence >= _SURE:
        return ranked[0]
    return next(one for one in ranked if one.language in {pair.source.code for pair in pairs})


async def _translate(request: Request, pair: Pair, asked: Translate) -> list[list[str]]:
    """For each text, its translation and then the alternatives."""
    lanes, texts, n = service_of(request).lanes, asked.texts(), 1 + max(asked.alternatives, 0)
    size, effort = sum(map(len, texts)), 1 + n // 3
    documents = await lanes.chore(size, _read, texts, asked.format, pair)
    lines = [line for document in documents for line in document.lines]
    job = partial(_nbest, pair, n)
    lists = await lanes.map(job, lines, lambda line: effort * len(line), request.is_disconnected)
    return await lanes.chore(n * size, _write, documents, lists)


def _read(texts: list[str], form: str, pair: Pair) -> list[Document]:
    is_raw = not pair.translator.source.pretokenized
    documents = [read_html(text, is_raw) if form == "html" else read_text(text) for text in texts]
    lengths = [len(line) for document in documents for line in document.lines]
    require_at_most(len(lengths), limits.MAX_LINES, "lines")
    longest = max(lengths, default=0)
    require_at_most(longest, limits.MAX_LINE_CHARACTERS, "characters in one line or paragraph")
    return documents


def _write(documents: list[Document], lists: list[list[str]]) -> list[list[str]]:
    remaining = iter(lists)
    return [_versions(one, list(islice(remaining, len(one.lines)))) for one in documents]


def _nbest(pair: Pair, n: int, lines: Sequence[str]) -> list[list[str]]:
    if n == 1:
        return [[text] for text in pair.translator.texts(lines)]
    return [[one.text for one in found] for found in pair.translator.nbest_all(lines, n)]


def _versions(document: Document, lists: list[list[str]]) -> list[str]:
    """Version k has each line's kth translation, or its best if it has no more."""
    return [
        document.write([found[k if k < len(found) else 0] for found in lists])
        for k in range(max(map(len, lists), default=1))
    ]
