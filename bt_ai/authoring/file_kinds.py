"""Which files a command was asked about, and what each of them is."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from bt_ai import limits
from bt_ai.authoring.case_files import is_test_file
from bt_ai.errors import UsageError
from bt_ai.files import YAML_SUFFIXES
from bt_ai.language import catalogue
from bt_ai.language.diagnostics import LoadError, Report
from bt_ai.language.yaml.reader import read_file
from bt_ai.language.yaml.text import encoding_of
from bt_ai.language.yaml.values import Scalar, Value, YamlList, YamlMap, as_items, by_key

FileKind = Literal["agent", "scenario", "subtrees", "test", "mutants"]
_OTHERS_FOLDERS = ("node_modules", "site-packages", "__pycache__", "build", "dist")
_OUR_KEY = re.compile(r"(?im)^(agent|scenario|tree|subtrees)\s*:")


def find_files(names: Iterable[str | Path]) -> list[Path]:
    """Each name is a file, a folder, a bundled scenario, or a bundled file as `GAME/FILE.yaml`."""
    found: list[Path] = []
    for name in names:
        if Path(name).is_dir() and (inside := list(_files_in(Path(name)))):
            found += inside
        elif Path(name).is_dir() and str(name) not in catalogue.scenarios():
            raise UsageError(f"the folder '{name}' holds no agents, scenarios or tests")
        else:
            found.append(catalogue.locate_scenario(name))
    return list(dict.fromkeys(found))


def kind_of(path: Path) -> FileKind:
    """Tells a file's kind. The default is an agent, whose loader then says what is missing."""
    keys = top_level(path).keys()
    is_named_so = path.name.startswith("test_")
    if is_named_so and not keys & {"tree", "extends", "subtrees", "spawn"}:
        return "test"
    if "agent" not in keys and (keys & {"test", "tests"} or is_test_file(path)):
        return "test"
    if keys == {"equivalent"}:
        return "mutants"
    if "scenario" in keys or ("spawn" in keys and "agent" not in keys):
        return "scenario"
    is_library = "subtrees" in keys and not keys & {"agent", "tree", "extends"}
    return "subtrees" if is_library else "agent"


def keys_set_at_spawn(folder: Path) -> set[str]:
    """The blackboard keys to which a spawn item in this folder gives values. It runs no Python."""
    items = [item for value in _values_under("spawn", folder) for item in as_items(value)]
    legends = (value for value in _values_under("legend", folder) if isinstance(value, YamlMap))
    items += (item for legend in legends for _, item in legend)
    given = (by_key(item).get("blackboard") for item in items)
    return {key.text for values in given if isinstance(values, YamlMap) for key, _ in values}


def messages_heard_in(folder: Path) -> set[str]:
    """The names after `on:` in this folder's files. It runs no Python."""
    return {value.text for value in _values_under("on", folder) if isinstance(value, Scalar)}


def _values_under(key: str, folder: Path) -> Iterator[Value]:
    """The value of each such key, at any depth, in this folder's files."""
    paths = (path for suffix in YAML_SUFFIXES for path in folder.glob(f"*{suffix}"))
    waiting = [top_level(path) for path in paths if _is_ours(path)]
    while waiting:
        mapping = waiting.pop()
        if key in mapping:
            yield mapping[key]
        values = list(mapping.values())
        while values:
            value = values.pop()
            if isinstance(value, YamlList):
                values += value.items
            else:
                waiting.append(by_key(value))


def doc_of(path: Path) -> str:
    doc = top_level(path).get("doc")
    return " ".join(doc.text.split()) if isinstance(doc, Scalar) else ""


def _files_in(folder: Path) -> Iterator[Path]:
    for place, folders, files in os.walk(folder):
        folders[:] = sorted(
            name for name in folders if not name.startswith(".") and name not in _OTHERS_FOLDERS
        )
        yield from filter(_is_ours, (Path(place, name) for name in sorted(files)))


def _is_ours(path: Path) -> bool:
    """Whether it is a bt-ai file. It goes by the text, so that a broken agent is still reported."""
    if path.suffix.lower() not in YAML_SUFFIXES or not path.is_file():
        return False
    if is_test_file(path):
        return True
    with suppress(OSError), path.open("rb") as file:
        data = file.read(limits.FILE_BYTES)
        text = data.decode(encoding_of(data), errors="replace")
        is_in_braces = text.lstrip().startswith("{") and top_level(path).keys() & {"tree", "spawn"}
        if path.name.startswith("test_") and top_level(path).keys() & {"test", "tests"}:
            return False  # another tool's, though it has a key such as 'tree'
        return bool(_OUR_KEY.search(text) or is_in_braces)
    return True  # so that the loader says why it cannot be read


def top_level(path: Path) -> dict[str, Value]:
    try:
        return by_key(read_file(path, Report()))
    except LoadError:
        return {}
