"""A request's parameters, from JSON, a form or the query string, as LibreTranslate takes them."""

import codecs
import io
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl

from pydantic import BaseModel, ValidationError, model_validator
from pydantic_core import from_json
from python_multipart import parse_form
from starlette.exceptions import HTTPException
from starlette.requests import Request

from smt.serve.lanes import Lanes
from smt.serve.limits import MAX_FIELDS, require_at_most

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"


class Parameters(BaseModel):
    """Unknown parameters, such as api_key, are ignored. A null or empty one counts as absent."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {k: given[k] for k in cls.model_fields if given.get(k) not in (None, "", [])}


class Error(BaseModel):
    error: str


async def read[Wanted: Parameters](request: Request, wanted: type[Wanted], lanes: Lanes) -> Wanted:
    body, query = await request.body(), request.scope["query_string"]
    arguments = wanted, request.headers.get("content-type", ""), body, query
    return await lanes.chore(len(body) + len(query), _parse, *arguments)


def documented(wanted: type[Parameters], *media: str) -> dict[str, Any]:
    """A route's options for OpenAPI. FastAPI by itself reads only one kind of body a route."""
    schema = wanted.model_json_schema()
    schema = _inlined(schema, schema.pop("$defs", {}))
    content = {kind: {"schema": schema} for kind in media}
    return {
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
        "responses": {"4XX": {"model": Error, "description": "Refused, with the reason"}},
    }


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_inlined(part, definitions) for part in schema]
    if not isinstance(schema, dict):
        return schema
    whole = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    return {key: _inlined(part, definitions) for key, part in whole.items()}


def _parse[Wanted: Parameters](
    wanted: type[Wanted], content_type: str, body: bytes, query: bytes
) -> Wanted:
    try:
        given = _gather(_url_fields(query)) | _body_fields(content_type, body)
    except UnicodeError:
        raise HTTPException(400, "Invalid request: the text is not UTF-8") from None
    except ValueError as error:
        raise HTTPException(400, f"Invalid request: cannot parse it: {error}"[:200]) from None
    try:
        return wanted.model_validate(given)
    except ValidationError as error:
        raise HTTPException(400, f"Invalid request: {_describe(error)}") from None


def _body_fields(content_type: str, body: bytes) -> dict[str, Any]:
    media = content_type.partition(";")[0].strip().lower()
    if media == JSON or media.endswith("+json"):
        if not isinstance(given := from_json(body.removeprefix(codecs.BOM_UTF8) or b"{}"), dict):
            raise ValueError("the JSON is not an object")
        return given
    if media == MULTIPART:
        return _gather(_multipart_fields(MULTIPART + content_type[len(MULTIPART) :], body))
    if body and (media not in (FORM, "") or body.lstrip().startswith(b"{")):
        raise HTTPException(400, f"Invalid request: send a form, or JSON as Content-Type {JSON}")
    return _gather(_url_fields(body))


def _url_fields(encoded: bytes) -> list[tuple[str, str]]:
    return parse_qsl(
        encoded.decode(), keep_blank_values=True, errors="strict", max_num_fields=MAX_FIELDS
    )


def _multipart_fields(content_type: str, body: bytes) -> list[tuple[str, str]]:
    fields: list[tuple[str, str]] = []

    def add(field: Any) -> None:
        fields.append(((field.field_name or b"").decode(), (field.value or b"").decode()))
        require_at_most(len(fields), MAX_FIELDS, "fields")

    def refuse(file: Any) -> None:
        raise ValueError("files are not taken")

    parse_form({"Content-Type": content_type.encode()}, io.BytesIO(body), add, refuse)
    return fields


def _gather(fields: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """A repeated field is a list. Browsers send a form's line breaks as CRLF."""
    lists: dict[str, list[str]] = {}
    for name, value in fields:
        lists.setdefault(name, []).append(value.replace("\r\n", "\n"))
    return {name: values if len(values) > 1 else values[0] for name, values in lists.items()}


def _describe(error: ValidationError) -> str:
    """Of the ways in which a value failed each type of a union, a limit says most."""
    problems = error.errors(include_url=False, include_context=False, include_input=False)
    first = next((p for p in problems if p["type"].endswith("too_long")), problems[0])
    name = first["loc"][0]
    if first["type"] == "missing" and len(first["loc"]) == 1:
        return f"missing {name} parameter"
    return f"{name} parameter: {first['msg']}"
