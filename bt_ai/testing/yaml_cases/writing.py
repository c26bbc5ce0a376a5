"""Values, names and paths as YAML text, for the tests that bt-ai writes itself."""

from __future__ import annotations

import json
import math
import os
from pathlib import Path
from typing import Any

import numpy as np

from bt_ai.declarations.types import EntityRef
from bt_ai.errors import UsageError
from bt_ai.language.diagnostics import Report
from bt_ai.language.scenario.settings import SettingText
from bt_ai.language.yaml.literals import literal
from bt_ai.language.yaml.reader import read_text
from bt_ai.plain import show


class Unwritable(UsageError):
    """The error for a value that cannot be written as a YAML literal."""


def path_from(scenario: str, folder: Path) -> str:
    if not Path(scenario).is_file():
        return scenario
    path = Path(scenario).resolve()
    try:
        return Path(os.path.relpath(path, folder.resolve())).as_posix()
    except ValueError:  # it is on another drive
        return path.as_posix()


def setting_value(value: Any) -> Any:
    if not isinstance(value, SettingText):
        return value
    return Bare(value) if ".." in value else literal(read_text(value, "--set", Report()))


class Bare(str):
    """Text to be written into YAML as it is, such as a range or an entity's name."""


def entity_name(entity: EntityRef) -> str:
    return f"{entity.kind if entity.kind.isidentifier() else 'entity'}_{entity.id}"


def plain_text(text: str) -> str:
    words = text.replace(".", " ").replace("/", " ").split(" ")
    is_plain = text.isascii() and text[:1].isalpha() and text == text.strip()
    is_plain &= all(f"_{word}".isidentifier() for word in words)
    is_plain &= text.lower() not in ("none", "null")
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def flow(value: Any) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, EntityRef):
        return entity_name(value) if getattr(value, "alive", False) else "none"
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return "{" + ", ".join(f"{plain_text(k)}: {flow(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(flow, value))}]"
    if isinstance(value, str):
        return value if isinstance(value, Bare) else json.dumps(value, ensure_ascii=False)
    if value is None or isinstance(value, bool | int):
        return str(value).lower()
    if isinstance(value, float) and not math.isnan(value):
        return repr(round(value, 3) + 0.0 if abs(value) >= 0.1 else value).removesuffix(".0")
    raise Unwritable(f"{show(value)} cannot be written in YAML")
