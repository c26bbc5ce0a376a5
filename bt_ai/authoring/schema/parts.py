"""The pieces of JSON Schema that the three kinds of file share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

Schema = dict[str, Any]

# Every scalar is text to the loader, so `name: 1` is as good as `name: one`.
TEXT: Schema = {"type": ["string", "number", "boolean"]}
NUMBER: Schema = {"type": ["number", "string"], "pattern": r"^[-+]?(\.?inf|[\d.][\w.+-]*)$"}
FLAG: Schema = {"anyOf": [{"type": "boolean"}, {"enum": ["yes", "no", "on", "off"]}]}
EXPRESSION: Schema = {"type": ["string", "number", "boolean", "array", "null"]}
AMOUNT: Schema = {"type": ["number", "string"], "minimum": 0}
"""A number that is not negative, or a duration or an expression."""
MAPPING: Schema = {"type": ["object", "null"]}


def whole(least: int) -> Schema:
    # To an editor's YAML 1.2, 10_000 is text.
    return {"type": ["integer", "string"], "pattern": r"^[-+]?\d+(_\d+)+$", "minimum": least}


def numbers(count: int) -> Schema:
    listed = {"items": NUMBER, "minItems": count, "maxItems": count}
    return {"type": ["array", "string"], "pattern": r"^\(", **listed}


def reference(name: str) -> Schema:
    return {"$ref": "#/definitions/" + quote(name.replace("~", "~0").replace("/", "~1"))}


def described(schema: Schema, doc: str) -> Schema:
    # Draft 7 ignores whatever stands beside a $ref.
    body = {"allOf": [schema]} if "$ref" in schema else schema
    return body | {"description": doc} if doc else schema


def some(item: Schema) -> Schema:
    """A list, of which one item may be written without the brackets."""
    return {"anyOf": [{"type": ["array", "null"], "items": item}, item]}


def record(fields: Mapping[str, Schema], required: Iterable[str] = ()) -> Schema:
    needed = list(required)
    shape = {"type": "object", "required": needed} if needed else MAPPING
    return shape | {"properties": dict(fields), "additionalProperties": False}


def documented(
    docs: Mapping[str, str], shapes: Mapping[str, Schema], required: Iterable[str] = ()
) -> Schema:
    """A mapping with the keys of one of the loader's tables."""
    return record({key: described(shapes.get(key, {}), doc) for key, doc in docs.items()}, required)


def words(docs: Mapping[str, str]) -> list[Schema]:
    return [described({"const": word}, doc) for word, doc in docs.items()]


def has(*keys: str) -> Schema:
    return {"type": "object", "anyOf": [{"required": [key]} for key in keys]}
