"""Writing into users' YAML files: only what was asked, and never over a newer edit."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from bt_ai.errors import Error, UsageError
from bt_ai.files import replacing
from bt_ai.language.diagnostics import Fault, Report
from bt_ai.language.yaml.literals import SECONDS_PER_UNIT, literal
from bt_ai.language.yaml.reader import read_text
from bt_ai.language.yaml.text import encoding_of, tidy
from bt_ai.language.yaml.values import Value, YamlList, YamlMap

Route = tuple[str | int, ...]
"""The keys and places that lead to a mapping that has, or may have, `params`."""
_MARKS = {"utf-8-sig": ("utf-8",), "utf-16": ("utf-16-le", "utf-16-be")}
_MARKS |= {"utf-32": ("utf-32-le", "utf-32-be")}
_ODD_SPACES = re.compile("[\t\u00a0\u1680\u2000-\u200b\u202f\u205f\u3000\u0085\u2028\u2029]")
_TIMED = re.compile(r"[-+]?[\d.]+(\s*)([a-zA-Z]+)")


class SourceFile:
    """A file as it is on disk, provided that it still has the text `base`, if that is given."""

    def __init__(self, name: str, base: str | None) -> None:
        self.path = Path(name)
        if not self.path.is_file():
            raise UsageError(f"{name} is not a file on disk")
        try:
            self._data = self.path.read_bytes()
        except OSError as error:
            raise UsageError(f"cannot read {name}: {error.strerror}") from None
        encoding = encoding_of(self._data)
        marked = (e for e in _MARKS.get(encoding, ()) if self._data.startswith("\ufeff".encode(e)))
        self._encoding = next(marked, encoding)
        self._mark = "\ufeff" if encoding in _MARKS else ""
        self.text = self._data.decode(self._encoding, "replace").removeprefix(self._mark)
        self.line_end = "\r\n" if "\r\n" in self.text else "\r" if "\r" in self.text else "\n"
        if base is not None and tidy(self.text) != tidy(base):
            raise self._newer()

    def encoded(self) -> bytes:
        try:
            return (self._mark + self.text).encode(self._encoding)
        except UnicodeEncodeError as error:
            odd = error.object[error.start]
            raise UsageError(f"{self.path} is in {self._encoding}, which has no '{odd}'") from None

    def write(self) -> None:
        data = self.encoded()
        with replacing(self.path) as file:
            file.write(data)
            if self.path.read_bytes() != self._data:
                raise self._newer()

    def _newer(self) -> UsageError:
        return UsageError(
            f"{self.path} has been edited since it was loaded, so nothing was saved. Reload first."
        )

    def set_param(self, route: Route, name: str, value: Any) -> None:
        """Changes the text, but only if it then reads back with this one difference."""
        try:
            text = self._with_param(route, name, value)
            before, after = (read_text(each, "", Report()) for each in (self.text, text))
            saved = literal(descend(after, (*route, "params", name)))
            is_saved = json.dumps(saved) == json.dumps(value) or saved == value
            if not is_saved or _without(before, route, name) != _without(after, route, name):
                raise ValueError
        except (Error, Fault, yaml.YAMLError, ValueError, LookupError, TypeError, StopIteration):
            raise UsageError(
                f"cannot save '{name}' in {self.path} without changing something else, such as an "
                "alias of it. Edit it by hand."
            ) from None
        self.text = text

    def _with_param(self, route: Route, name: str, value: Any) -> str:
        # Odd spaces are swapped one for one, so that the marks are places in the real text.
        holder: Any = yaml.compose(_ODD_SPACES.sub(" ", self.text), yaml.BaseLoader)
        for step in route:
            if isinstance(step, str):
                holder = _pair(holder, step)[1]
            elif isinstance(holder, yaml.SequenceNode):
                holder = holder.value[step]
        keys = [key.value.lower() for key, _ in holder.value]
        if "params" not in keys:
            return self._inserted(holder, f"params: {{{name}: {_written(value, '')}}}")
        params = _pair(holder, "params")[1]
        if not params.value or isinstance(params, yaml.ScalarNode):
            gap = "" if params.end_mark.index > params.start_mark.index else " "
            return self._replaced(params, f"{gap}{{{name}: {_written(value, '')}}}")
        for key, old in params.value:
            if key.value == name:
                is_scalar = isinstance(old, yaml.ScalarNode)
                gap = " " if is_scalar and old.end_mark.index == old.start_mark.index else ""
                is_outdented = old.start_mark.column <= key.start_mark.column and not is_scalar
                written = _written(value, old.value if is_scalar and not old.style else "")
                return self._replaced(old, ("  " if is_outdented else gap) + written)
        return self._inserted(params, f"{name}: {_written(value, '')}")

    def _replaced(self, node: yaml.Node, text: str) -> str:
        last = node
        while isinstance(last, yaml.CollectionNode) and not last.flow_style:
            # A block's own end mark lies beyond the comments that follow it.
            last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
        return self.text[: node.start_mark.index] + text + self.text[last.end_mark.index :]

    def _inserted(self, mapping: yaml.MappingNode, entry: str) -> str:
        first, value = mapping.value[0]
        if mapping.flow_style:
            at = first.start_mark.index
            return f"{self.text[:at]}{entry}, {self.text[at:]}"
        indent = " " * first.start_mark.column
        if isinstance(value, yaml.ScalarNode) and value.end_mark.line == first.start_mark.line:
            rest = re.compile(r"[^\r\n]*").match(self.text, value.end_mark.index)
            at, text = rest.end() if rest else 0, f"{self.line_end}{indent}{entry}"
        else:
            at, text = first.start_mark.index, f"{entry}{self.line_end}{indent}"
        return self.text[:at] + text + self.text[at:]


def _pair(mapping: yaml.Node, key: str) -> tuple[Any, Any]:
    found: tuple[Any, Any] = next(pair for pair in mapping.value if pair[0].value.lower() == key)
    return found


def descend(value: Value, route: Route) -> Value:
    for step in route:
        if isinstance(step, int):
            value = value.items[step] if isinstance(value, YamlList) else value
        elif isinstance(value, YamlMap):
            value = next(item for key, item in value if step in (key.text, key.text.lower()))
        else:
            raise LookupError(step)
    return value


def _without(value: Value, route: Route | None, name: str) -> Any:
    """What a document says, but for one param. `route` is None off the way to it."""
    if isinstance(value, YamlList):
        return [
            _without(item, route[1:] if route and route[0] == place else None, name)
            for place, item in enumerate(value.items)
        ]
    if not isinstance(value, YamlMap):
        return value.text, value.quoted
    route = route[1:] if route and route[0] == 0 else route  # one item, written without a list
    said: dict[str, Any] = {}
    for key, item in value:
        if route == () and key.text.lower() == "params":
            pairs = item.pairs if isinstance(item, YamlMap) else ()
            said |= {
                f"params {k.text}": _without(v, None, name) for k, v in pairs if k.text != name
            }
        else:
            is_on_way = route and route[0] == key.text.lower()
            said[key.text] = _without(item, route[1:] if route and is_on_way else None, name)
    return said


def _written(value: Any, old: str, depth: int = 0) -> str:
    """In the old value's unit, if it had one."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        timed = _TIMED.fullmatch(old)
        if timed and timed[2].lower() in SECONDS_PER_UNIT and math.isfinite(value):
            unit = SECONDS_PER_UNIT[timed[2].lower()]
            if round((amount := round(value / unit, 9)) * unit, 12) == value:
                return f"{_written(amount, '')}{timed[1]}{timed[2]}"
        return repr(value) if old.endswith(".0") else repr(value).removesuffix(".0")
    if isinstance(value, str):
        is_word = re.fullmatch(r"[^\W\d]\w*", value) and _reads_as_text(value)
        return value if is_word and (old or depth) else json.dumps(value, ensure_ascii=False)
    if isinstance(value, Mapping):
        pairs = (f"{_written(k, '', 1)}: {_written(v, '', 1)}" for k, v in value.items())
        return f"{{{', '.join(pairs)}}}"
    items = ", ".join(_written(item, "", depth + 1) for item in value)
    return f"({items})" if isinstance(value, tuple) and old.startswith("(") else f"[{items}]"


def _reads_as_text(word: str) -> bool:
    try:
        return bool(literal(read_text(word, "value", Report())) == word)
    except Fault:
        return False
