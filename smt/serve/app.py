"""The application: its routes, the page's files, and the work done before the first request."""

import contextlib
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response

from smt import __version__
from smt.base.errors import InputError, SmtError
from smt.base.parallel import thread_count
from smt.explain.explanation import explain
from smt.serve import classifying, libretranslate, workbench
from smt.serve.detection import Detector
from smt.serve.guard import Access, Guard, error_response
from smt.serve.lanes import Lanes
from smt.serve.models import Models, Pair
from smt.serve.service import Service
from smt.text.vocabulary import FIRST_WORD

_MEDIA = {"html": "text/html", "css": "text/css", "js": "text/javascript"}


def create_app(models: Models, access: Access) -> FastAPI:
    """An application whose kernels are compiled or loaded already."""
    app = FastAPIOffline(
        title="smt",
        version=__version__,
        description="Translation with the LibreTranslate API, and classification.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        # Spans and their logs would hold query strings and the messages of exceptions.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service = Service(
        models, Detector(models.pairs.values()), Lanes(thread_count())
    )
    for routes in libretranslate, classifying, workbench:
        app.include_router(routes.router)
    for file in (files("smt.serve") / "page").iterdir():
        if media := _MEDIA.get(file.name.rpartition(".")[2]):
            path = "/" if file.name == "index.html" else f"/page/{file.name}"
            app.add_route(path, _serving(file.read_bytes(), media), include_in_schema=False)
    for kind in HTTPException, SmtError:
        app.add_exception_handler(kind, _refuse)
    # The guard, which is outermost, has turned away the origins that are not allowed.
    app.add_middleware(
        CORSMiddleware, allow_origins=["*"], allow_methods=["GET", "POST"], allow_headers=["*"]
    )
    app.add_middleware(Guard, access)
    _warm_up(service)
    return app


def _serving(content: bytes, media: str) -> Any:
    async def serve(request: Request) -> Response:
        return Response(content, media_type=media)

    return serve


async def _refuse(request: Request, error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        error = HTTPException(400 if isinstance(error, InputError) else 500, str(error))
    return error_response(error)


def _warm_up(service: Service) -> None:
    """Take every path once. A model that cannot answer stops the server before it starts."""
    for pair in service.models.pairs.values():
        _exercise(pair, service.detector)
    for name, classifier in service.models.classifiers.items():
        columns = len(classifier.layout_.used)
        try:
            classifying.explain_rows(classifier, [[""] * columns])
        except InputError as error:
            raise InputError(f"cannot serve {name}: {error}") from error
        with contextlib.suppress(InputError):  # With no smoothing, this row may be impossible.
            classifying.explain_rows(classifier, [["1"] * columns])


def _exercise(pair: Pair, detector: Detector) -> None:
    translator, known = pair.translator, pair.translator.model.channel.observed
    words = " ".join(known[k] for k in range(len(known))[FIRST_WORD:][:5])
    for line in words, f'<b>{words}</b> %s ("1,5") %d. {words}?':
        list(translator.texts([line]))
        best, *_ = translator.nbest(line, 3)
        for phrase in pair.reviser.revise(line).phrases[:1]:
            pair.reviser.options(line, phrase.start, phrase.end)
        explain(translator, line, instead=best.text or None).to_html()
        detector.detect([line])
