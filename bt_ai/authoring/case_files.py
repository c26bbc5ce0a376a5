"""Telling bt-ai's YAML tests from other tools' `test_*.yaml`, and finding the files that they name.

pytest and `bt-ai check` both ask here, so they take the same files. It goes by the text, so that a
test with a slip in it is reported rather than passed over.
"""

from __future__ import annotations

import re
from pathlib import Path

from bt_ai import limits
from bt_ai.files import YAML_SUFFIXES
from bt_ai.language import catalogue
from bt_ai.language.diagnostics import closest
from bt_ai.language.yaml.text import encoding_of

_PROJECT_MARKS = ("pyproject.toml", "pytest.ini", "tox.ini", "setup.cfg", ".git")
_CLAIMS = ("expect", "eventually", "always", "never", "golden")
_KEY_GROUPS = (("test", "tests"), ("stage", "tree"), _CLAIMS)
_COLON = r"[\"']?[ \t]*:"
_KEY = re.compile(rf"\b(\w+){_COLON}")
_KEY_AND_VALUE = re.compile(
    rf"\b(\w+){_COLON}(?=(?:[\s\[\"'>|-]|&\w+|#.*\n){{0,200}}+([^\n,\]}}\"'#]{{1,300}}))"
)
_OUR_CLAIM = re.compile(
    rf"(?i)\b(?:{'|'.join(_CLAIMS)}){_COLON}[\s\[{{\"'-]*+(?:branch|branches|interrupted){_COLON}"
)
_OUR_FILE = re.compile(rf"(?im)(?:^|[{{,])[\s\"']*+(?:agent|scenario){_COLON}")


def is_test_file(path: Path) -> bool:
    """Whether it is named as a test, has a test's keys, and is about a tree or a scenario."""
    if not path.name.startswith("test_") or path.suffix not in YAML_SUFFIXES:
        return False
    text = text_of(path)
    keys = {key.lower() for key in _KEY.findall(text)}
    # Any two of the three groups will do, so that a slip in one key cannot hide a file.
    if sum(not keys.isdisjoint(group) for group in _KEY_GROUPS) < 2:
        return False
    subjects = {key for key in keys if closest(key, ("stage", "tree"))}
    named = (found for found in _KEY_AND_VALUE.finditer(text) if found[1].lower() in subjects)
    values = dict.fromkeys(found[2].strip() for found in named)
    is_about_ours = any(_is_subject(value, path.parent) for value in values)
    return is_about_ours or bool(_OUR_CLAIM.search(text)) or "bt-ai.schema" in text


def _is_subject(written: str, folder: Path) -> bool:
    """Whether this value of `stage` or `tree` is, or is a slip for, an agent or a scenario."""
    if _OUR_FILE.match(written):
        return True
    try:
        path = find_near(written, folder)
        if path.is_file():
            return bool(_OUR_FILE.search(text_of(path))) or path.suffix.lower() in YAML_SUFFIXES
        if any(path.glob("*.scenario.yaml")):
            return True
    except (OSError, ValueError):  # it cannot be a file's name
        return False
    return path.suffix.lower() in YAML_SUFFIXES or bool(closest(written, catalogue.scenarios()))


def text_of(path: Path) -> str:
    """As much of a file's text as a loader would read, or nothing if it cannot be read."""
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES)
    except OSError:
        return ""
    return data.decode(encoding_of(data), errors="replace")


def find_near(name: str | Path, folder: Path) -> Path:
    """Finds a file beside the test, in a folder above it in its project, or among the bundled."""
    relative = Path(str(name).replace("\\", "/"))
    for place in (folder, *folder.parents):
        if (place / relative).is_file():
            return place / relative
        if (copy := place / relative / f"{relative.name}.scenario.yaml").is_file():
            return copy  # of a bundled game, whose name must now mean the copy
        if any((place / mark).exists() for mark in _PROJECT_MARKS):
            break
    return catalogue.locate(relative)
