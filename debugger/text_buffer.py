"""The text, the caret and the selection of the text editor. Needs no window."""

from __future__ import annotations

import re

from bt_ai.authoring.editing.lines import column, line_end

_INDENT = "  "
_WORD = re.compile(r"\w+|[^\w\s]+")


class TextBuffer:
    """A text that is being typed in. Places in it count characters from its start."""

    def __init__(self, text: str, line: int = 1, at_column: int = 1) -> None:
        self.text = text
        self.caret = self.anchor = self.place_of(line - 1, at_column - 1)
        """The selection lies between the two."""
        self._done: list[tuple[str, int]] = []
        self._undone: list[tuple[str, int]] = []
        self._word_ends_at = -1
        self._wanted_column: int | None = None

    @property
    def row(self) -> int:
        return self.text.count("\n", 0, self.caret)

    @property
    def column(self) -> int:
        return column(self.text, self.caret)

    @property
    def selection(self) -> tuple[int, int]:
        return min(self.caret, self.anchor), max(self.caret, self.anchor)

    @property
    def selected(self) -> str:
        return self.text[slice(*self.selection)]

    def place_of(self, row: int, at_column: int) -> int:
        """The place in the text that is nearest to this row and column."""
        lines = self.text.split("\n")
        row = min(max(row, 0), len(lines) - 1)
        return sum(len(line) + 1 for line in lines[:row]) + min(max(at_column, 0), len(lines[row]))

    def go(self, place: int, selects: bool = False) -> None:
        self.caret, self._wanted_column = min(max(place, 0), len(self.text)), None
        self.anchor = self.anchor if selects else self.caret

    def go_across(self, by: int, selects: bool = False, by_word: bool = False) -> None:
        if self.selected and not selects:
            self.go(self.selection[by > 0])
        elif by_word:
            words = _WORD.finditer(self.text)
            edges = [word.end() if by > 0 else word.start() for word in words]
            ahead = [edge for edge in (0, *edges, len(self.text)) if (edge - self.caret) * by > 0]
            self.go(
                min(ahead, key=lambda edge: abs(edge - self.caret), default=self.caret), selects
            )
        else:
            self.go(self.caret + by, selects)

    def go_down(self, rows: int, selects: bool = False) -> None:
        wanted = self.column if self._wanted_column is None else self._wanted_column
        self.go(self.place_of(self.row + rows, wanted), selects)
        self._wanted_column = wanted

    def go_home(self, selects: bool = False) -> None:
        """Goes to the line's first word, or from there to its margin."""
        start = self.caret - self.column
        first = start + len(self._margin(start))
        self.go(start if self.caret == first else first, selects)

    def go_to_end(self, selects: bool = False) -> None:
        self.go(line_end(self.text, self.caret), selects)

    def select(self, start: int, end: int) -> None:
        self.go(start)
        self.go(end, True)

    def select_word(self) -> None:
        for word in _WORD.finditer(self.text):
            if word.start() <= self.caret < word.end():
                self.select(*word.span())
                return

    def _margin(self, line_start: int) -> str:
        line = self.text[line_start : line_end(self.text, line_start)]
        return line[: len(line) - len(line.lstrip(" "))]

    def insert(self, text: str) -> None:
        """Types over the selection. A run of letters is one step of undo."""
        start, end = self.selection
        if not (text.isalnum() and start == end == self._word_ends_at):
            self._done.append((self.text, self.caret))
        self.text, self._undone = self.text[:start] + text + self.text[end:], []
        self.go(start + len(text))
        self._word_ends_at = self.caret if text.isalnum() else -1

    def erase(self, by: int, by_word: bool = False) -> None:
        if not self.selected:
            self.go_across(by, True, by_word)
        if self.selected:
            self.insert("")

    def new_line(self) -> None:
        """Starts a line under the key above, or further in if that has no value yet."""
        start = self.selection[0]
        before = self.text[start - column(self.text, start) : start]
        depth = (
            len(before) - len(before.lstrip(" -"))
            if ":" in before
            else len(before) - len(before.lstrip())
        )
        self.insert("\n" + " " * depth + _INDENT * before.rstrip().endswith(":"))

    def indent(self, outwards: bool = False) -> None:
        """Indents every line of the selection. With no selection, it types two spaces."""
        if not self.selected and not outwards:
            self.insert(_INDENT)
            return
        (start, end), had_selection = self.selection, bool(self.selected)
        start -= column(self.text, start)
        self.select(start, line_end(self.text, max(end - had_selection, start)))
        pattern, new = ("(?m)^ {1,2}", "") if outwards else ("(?m)^(?=.)", _INDENT)
        self.insert(re.sub(pattern, new, self.selected))
        self.anchor = start if had_selection else self.caret

    def undo(self, again: bool = False) -> None:
        """Undoes the last edit, or with `again` redoes it."""
        source, target = (self._undone, self._done) if again else (self._done, self._undone)
        if source:
            target.append((self.text, self.caret))
            self.text, caret = source.pop()
            self._word_ends_at = -1
            self.go(caret)
