"""Bringing the record of a model that an earlier release saved up to today's format."""

from typing import Any


def migrate(record: dict[str, Any], kind: str, version: int) -> dict[str, Any]:
    """The record itself, changed."""
    if version < 2 and kind == "translator":
        # Turns were one block of columns, with no rows if orientation was not scored.
        listing = record["channel"]["listing"]
        listing["turns"] = [listing["turns"]] if len(listing["turns"][0]) else []
    return record
