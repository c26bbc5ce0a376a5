"""One tree of located elements for both of Tiled's formats. It has the shape of the JSON one."""

from __future__ import annotations

import json
import math
import re
from dataclasses import dataclass, field
from xml.parsers import expat

from bt_ai import limits
from bt_ai.language.diagnostics import Fault, Position

SAVE_AGAIN = "Open the file in Tiled and save it again."
_DEPTH = 100
_LARGEST = 1e9
_STRING_OR_BRACE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[{}]', re.DOTALL)
_LAYERS = {"layer": "tilelayer", **{tag: tag for tag in ("objectgroup", "imagelayer", "group")}}
_LISTS = {
    "tileset": "tilesets",
    "tile": "tiles",
    "object": "objects",
    "chunk": "chunks",
    "property": "properties",
    "item": "value",
}


@dataclass(eq=False)
class Element:
    """A map, layer, tileset, object or the like. Its getters refuse a value of the wrong type."""

    at: Position
    values: dict[str, object] = field(default_factory=dict)

    def wrong(self, key: str, wanted: str) -> Fault:
        problem = f"must be {wanted}" if key in self.values else "is missing"
        return Fault(self.at, f"'{key}' {problem}", SAVE_AGAIN)

    def text(self, key: str, default: str = "") -> str:
        value = self.values.get(key, default)
        if not isinstance(value, str | None):
            raise self.wrong(key, "text")
        return value or default

    def number(self, key: str, default: float | None = None, largest: float = _LARGEST) -> float:
        value = self.values.get(key, default)
        try:
            number = float(value) if isinstance(value, str | int | float) else math.nan
        except (ValueError, OverflowError):
            number = math.nan
        if not abs(number) <= largest:
            raise self.wrong(key, f"a number no larger than {largest:,.0f}")
        return number

    def whole(self, key: str, default: int | None = None, least: float = 0) -> int:
        number = self.number(key, default, largest=2**32 - 1)
        if number != int(number) or number < least:
            raise self.wrong(key, f"a whole number{f' of at least {least}' * (least >= 0)}")
        return int(number)

    def flag(self, key: str) -> bool:
        return self.values.get(key) in (True, "1", "true")

    def children(self, key: str) -> list[Element]:
        value = self.values.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, Element) for item in value):
            raise self.wrong(key, "a list of elements")
        return value


def parse(text: str, file: str) -> Element:
    return _XmlReader(file).read(text) if text.lstrip().startswith("<") else _parse_json(text, file)


def _too_many(at: Position) -> Fault:
    return Fault(at, f"the file has more than {limits.LEVEL_ELEMENTS:,} elements", "Split it.")


def _too_deep(at: Position) -> Fault:
    return Fault(at, f"nested more than {_DEPTH} deep", "Flatten it.")


def _parse_json(text: str, file: str) -> Element:
    starts = iter(_json_starts(text, file))
    try:
        root = json.loads(text, object_hook=lambda values: Element(next(starts), values))
    except json.JSONDecodeError as error:
        at = Position(file, error.lineno, error.colno)
        raise Fault(at, f"this is not sound JSON: {error.msg}", SAVE_AGAIN) from None
    except RecursionError:
        raise _too_deep(Position(file)) from None
    except ValueError:
        raise Fault(Position(file), "a number has too many digits", SAVE_AGAIN) from None
    return root if isinstance(root, Element) else Element(Position(file))


def _json_starts(text: str, file: str) -> list[Position]:
    """Where each JSON object opens, in the order that they close, as `object_hook` sees them."""
    opened: list[Position] = []
    closed: list[Position] = []
    line, line_start, counted_to = 1, 0, 0
    for token in _STRING_OR_BRACE.finditer(text):
        start = token.start()
        if text[start] == "{":
            if breaks := text.count("\n", counted_to, start):
                line, line_start = line + breaks, text.rfind("\n", counted_to, start) + 1
            counted_to = start
            opened.append(Position(file, line, start - line_start + 1))
            if len(opened) > _DEPTH:
                raise _too_deep(opened[-1])
            if len(closed) > limits.LEVEL_ELEMENTS:
                raise _too_many(opened[-1])
        elif text[start] == "}" and opened:
            closed.append(opened.pop())
    return closed


class _XmlReader:
    """Builds from TMX the elements that the same map has when it is saved as JSON."""

    def __init__(self, file: str) -> None:
        self._file, self._count, self._skipped = file, 0, 0
        self._open: list[tuple[str, Element, list[str]]] = []
        self._root = Element(Position(file))
        self._parser = expat.ParserCreate("utf-8")

    def read(self, text: str) -> Element:
        parser = self._parser
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = lambda data: self._open[-1][2].append(data)
        parser.EntityDeclHandler = parser.AttlistDeclHandler = self._refuse_declaration
        content = text.lstrip()
        self._skipped = text.count("\n", 0, len(text) - len(content))
        try:
            parser.Parse(content.encode("utf-8", "replace"), True)
        except expat.ExpatError as error:
            at = Position(self._file, error.lineno + self._skipped, error.offset + 1)
            message = f"this is not sound XML: {expat.ErrorString(error.code)}"
            raise Fault(at, message, SAVE_AGAIN) from None
        return self._root

    def _here(self) -> Position:
        line = self._parser.CurrentLineNumber + self._skipped
        return Position(self._file, line, self._parser.CurrentColumnNumber + 1)

    def _refuse_declaration(self, *details: object) -> None:
        # Entities and default attributes can expand without bound, and Tiled writes neither.
        raise Fault(self._here(), "XML entities and declarations are not read", SAVE_AGAIN)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        above, parent, texts = self._open[-1] if self._open else ("", self._root, [])
        if len(self._open) > _DEPTH:
            raise _too_deep(self._here())
        if tag == "tile" and above in ("data", "chunk"):  # a cell, which is read as CSV is
            texts.append(attributes.get("gid", "0") + ",")
            self._open.append(("cell", parent, []))
            return
        self._count += 1
        if self._count > limits.LEVEL_ELEMENTS:
            raise _too_many(self._here())
        if tag in ("data", "properties") and self._open:  # JSON has what these hold in the parent
            parent.values |= attributes
            self._open.append((tag, parent, []))
            return
        element = Element(self._here(), dict(attributes))
        if not self._open:
            self._root, element.values["type"] = element, tag
        elif above == "template" or (above, tag) == ("tile", "objectgroup"):
            parent.values[tag] = element
        elif tag in _LAYERS:
            element.values["type"] = _LAYERS[tag]
            self._append(parent, "layers", element)
        elif tag in _LISTS:
            self._append(parent, _LISTS[tag], element)
        else:
            parent.values[tag] = element
        self._open.append((tag, element, []))

    def _append(self, parent: Element, key: str, element: Element) -> None:
        items = parent.values.setdefault(key, [])
        if not isinstance(items, list):
            raise parent.wrong(key, "a list of elements")
        items.append(element)

    def _end(self, _: str) -> None:
        tag, element, texts = self._open.pop()
        if tag in ("data", "chunk"):
            element.values["data"] = "".join(texts)
        elif tag in ("property", "item") and element.values.get("type") not in ("class", "list"):
            element.values.setdefault("value", "".join(texts))
