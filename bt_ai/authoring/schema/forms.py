"""The JSON Schema of a key's form, so that a described key needs no schema of its own."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import assert_never

from bt_ai.authoring.schema import parts
from bt_ai.authoring.schema.parts import MAPPING, NUMBER, TEXT, Schema
from bt_ai.language.yaml import forms

_LANDMARK = {"type": "string", "pattern": r"^(places|paths)\."}


def schema_of(form: forms.Form, special: Mapping[str, Schema]) -> Schema:
    """`special` has the schema of each Special form, by its name."""
    match form:
        case forms.Text() | forms.Name():
            return TEXT
        case forms.Number(minimum):
            return NUMBER | ({"minimum": minimum} if minimum > -math.inf else {})
        case forms.Whole(minimum):
            return parts.whole(minimum)
        case forms.NumberList(names):
            return parts.numbers(names.count(",") + 1)
        case forms.Points():
            point = {"anyOf": [parts.numbers(2), _LANDMARK]}
            return {"anyOf": [point, {"type": "array", "items": point}]}
        case forms.OneOf(words):
            return {"enum": list(words)}
        case forms.ListOf(item):
            is_list = isinstance(item, forms.NumberList)  # alone, it would be taken for the list
            inner = schema_of(item, special)
            return {"type": ["array", "null"], "items": inner} if is_list else parts.some(inner)
        case forms.Named(item):
            return MAPPING | {"additionalProperties": schema_of(item, special)}
        case forms.FixedKeys(keys):
            shapes = {name: schema_of(key.form, special) for name, key in keys.items()}
            docs = {name: key.doc for name, key in keys.items()}
            return parts.documented(docs, shapes, [name for name in keys if keys[name].required])
        case forms.Special(name):
            return special[name]
        case _:
            assert_never(form)
