"""PyYAML's stream of events, the same whether or not its C parser is installed."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import yaml

_C_LOADER: Any = getattr(yaml, "CBaseLoader", None)
_QUICK_IN_PYTHON = 200_000
"""Characters. A fault in a longer text is told as the C parser finds it."""


class _PythonLoader(yaml.BaseLoader):
    """PyYAML's Python parser, mended where it departs from the C one and from JSON."""

    _is_in_plain = False

    def peek(self, index: int = 0) -> str:
        character: str = super().peek(index)
        # It would end a plain value at a question mark inside braces.
        return "x" if character == "?" and self._is_in_plain else character

    def scan_plain(self) -> Any:
        self._is_in_plain = True
        try:
            return super().scan_plain()
        finally:
            self._is_in_plain = False

    def scan_flow_scalar(self, style: str) -> Any:
        start = self.get_mark()
        try:
            token = super().scan_flow_scalar(style)
            # JSON writes a character beyond U+FFFF as a pair of escapes.
            token.value = token.value.encode("utf-16", "surrogatepass").decode("utf-16")
        except (OverflowError, ValueError):
            raise yaml.MarkedYAMLError(None, None, "an escape names no character", start) from None
        return token


def events(text: str) -> Iterator[Any]:
    """The C parser is the quicker, and the Python one has the last word on what it refuses."""
    given = 0
    if _C_LOADER is not None:
        try:
            for event in yaml.parse(text, Loader=_C_LOADER):
                yield event
                given += 1
            return
        except yaml.MarkedYAMLError as error:
            found = error.problem_mark.index if error.problem_mark else 0
            may_be_sound = text[found : found + 1] == ":" or text[found - 2 : found] == "\\u"
            if len(text) > _QUICK_IN_PYTHON and not may_be_sound:
                raise
    yield from itertools.islice(yaml.parse(text, Loader=_PythonLoader), given, None)
