"""The text editor: a whole YAML file with line numbers, colours and its errors."""

from __future__ import annotations

from pathlib import Path

import dearpygui.dearpygui as dpg

from bt_ai.authoring.editing.syntax import EditRefused
from bt_ai.language.diagnostics import Diagnostic, Position

from ..editor import Editor, in_words
from ..keyboard import is_down, was_pressed
from ..pause_check import PauseCheck
from ..text_buffer import TextBuffer
from ..widgets import theme
from ..widgets.banner import draw_banner
from ..widgets.characters import TypedCharacters
from ..widgets.clipboard import clipboard_text
from ..widgets.controls import Button, Panel
from ..widgets.geometry import Box
from ..widgets.pointer import Pointer
from ..widgets.scrolling import Scroll
from ..widgets.style import Style
from . import source_text

_PAUSE_SECONDS = 0.5
_MOVES = ("←", "→", "↑", "↓", "Home", "End", "PageUp", "PageDown")


class TextEditor:
    """A pane that takes the inspector's place while a file is being typed in."""

    def __init__(self, editor: Editor, style: Style, root: int) -> None:
        self._editor, self._style, self._px = editor, style, style.px
        self.panel = Panel(style, root, "TEXT")
        self._canvas = self.panel.canvas()
        self._pointer, self._scroll = Pointer(self._canvas), Scroll()
        self._typing = TypedCharacters(style, self.panel.item)
        self.file = ""
        """Empty while it is closed."""
        self._buffer, self._has_keys, self._left_column = TextBuffer(""), False, 0
        self._check = PauseCheck[tuple[Diagnostic, ...]](_PAUSE_SECONDS)
        self._base = ""
        """The file's text when the typing began."""
        self._followed: object = None
        controls = self.panel.controls
        self._save = Button(style, controls, "Save", self.save, "Save and reload (Ctrl+S)")
        self._revert = Button(style, controls, "Revert", self._drop, "Go back to the file's text")
        Button(style, controls, "Close", self.close, "What is not saved is kept (Esc)")

    def place(self, box: Box) -> None:
        self.panel.place(box)
        self._canvas.place(box, self.panel.body)

    def open(self, at: Position) -> None:
        text = self._editor.project.state(at.file).text
        typed = self._editor.typed.get(at.file)
        self.file, self._has_keys, self._followed = at.file, True, None
        self._buffer = TextBuffer(typed.text if typed else text, at.line, at.column)
        self._base = typed.base if typed else text
        self._scroll.reveal(at.line - 1)

    def close(self) -> None:
        if self.file in self._editor.typed:
            words = f"What you typed in {Path(self.file).name} is not saved. E goes back to it."
            self._editor.state.say(words, "warning")
        self.file, self._has_keys = "", False
        self._style.has_text_editor_keys = False
        self._typing.stop()

    def _drop(self) -> None:
        self._base, self._has_keys = self._editor.project.state(self.file).text, True
        row = self._buffer.row
        self._buffer.select(0, len(self._buffer.text))
        self._buffer.insert(self._base)  # so that Ctrl+Z brings it back
        self._buffer.go(self._buffer.place_of(row, 0))

    def save(self) -> None:
        editor, text, self._has_keys = self._editor, self._buffer.text, True
        if editor.project.state(self.file).text != self._base:
            raise EditRefused(
                f"{Path(self.file).name} has changed since you began, so nothing was saved. "
                "Copy what you need, and press Revert."
            )
        editor.commit("typed", {self.file: text}, is_typed=True)
        editor.typed.pop(self.file, None)
        if text != self._base:
            self.file, self._base = editor.project.own(self.file), text

    def draw(self, wheel: float) -> None:
        editor, pointer = self._editor, self._pointer
        pointer.read(wheel)
        if dpg.is_mouse_button_clicked(0) or dpg.is_mouse_button_clicked(1):
            self._has_keys = self.panel.box.holds(dpg.get_mouse_pos(local=False))
        with editor.state.reporting():
            self._follow_the_file()
            if self._has_keys:
                self._take_keys()
        if not self.file:
            return
        if not self._has_keys:
            self._typing.stop()
        self._style.has_text_editor_keys = self._has_keys
        is_changed = self._buffer.text != self._base
        editor.keep_typed(self.file, self._base, self._buffer.text)
        self._draw_text(self._faults())
        self._save.show(look="on" if is_changed else "plain")
        self._revert.show(refusal="" if is_changed else "Nothing is unsaved.")
        self.panel.head(Path(self.file).name + " (not saved)" * is_changed)
        self._canvas.flush()

    def _follow_the_file(self) -> None:
        """An edit of the tree, or from outside, shows here too unless something is typed."""
        now = self._editor.project.state(self.file).text
        if now != self._base and self._buffer.text == self._base:
            self._buffer = TextBuffer(now, self._buffer.row + 1, self._buffer.column + 1)
            self._base = now

    def _take_keys(self) -> None:
        buffer, shift = self._buffer, is_down("ModShift")
        control = (is_down("ModCtrl") or is_down("ModSuper")) and not is_down("ModAlt")
        moves = [key for key in _MOVES if was_pressed(key)]
        has_selected = bool(shift and moves) or (control and any(map(was_pressed, "AVZY")))
        for character in self._typing.read(
            is_shortcut=control or was_pressed("Esc"), may_have_selected=has_selected
        ):
            if character == "\n":
                buffer.new_line()
            elif character != "\t":
                buffer.insert(character)
        for key in moves:
            self._move(key, shift, control)
        for key, by in (("Back", -1), ("Delete", 1)):
            if was_pressed(key):
                buffer.erase(by, control)
        if was_pressed("Tab"):
            buffer.indent(outwards=shift)
        if was_pressed("Esc"):
            self._editor.keep_typed(self.file, self._base, buffer.text)
            self.close()
        for key in filter(was_pressed, "ACXVZYS" if control else ""):
            self._shortcut(key, shift)

    def _move(self, key: str, selects: bool, control: bool) -> None:
        buffer, page = self._buffer, int(self._canvas.size[1] // self._px(16)) - 2
        if key in ("←", "→"):
            buffer.go_across(1 if key == "→" else -1, selects, control)
        elif key in ("Home", "End") and control:
            buffer.go(len(buffer.text) * (key == "End"), selects)
        elif key in ("Home", "End"):
            (buffer.go_home if key == "Home" else buffer.go_to_end)(selects)
        else:
            buffer.go_down({"↑": -1, "↓": 1, "PageUp": -page, "PageDown": page}[key], selects)

    def _shortcut(self, key: str, shift: bool) -> None:
        buffer = self._buffer
        if key in "CX" and buffer.selected:
            dpg.set_clipboard_text(buffer.selected)
            if key == "X":
                buffer.insert("")
        elif key == "V" and (text := clipboard_text()):
            buffer.insert(text)
        elif key == "A":
            buffer.select(0, len(buffer.text))
        elif key in "ZY":
            buffer.undo(again=key == "Y" or shift)
        elif key == "S":
            self.save()

    def _faults(self) -> tuple[Diagnostic, ...]:
        """The errors of the text as it is, once the typing has paused."""
        texts = {self.file: self._buffer.text}
        return self._check.result(texts, lambda: self._editor.project.check(texts)) or ()

    def _draw_text(self, faults: tuple[Diagnostic, ...]) -> None:
        px, layer, buffer, pointer = self._px, self._canvas.back, self._buffer, self._pointer
        (width, height), size, left, pitch = self._canvas.size, px(13), px(40), px(16)
        words = f"{faults[0].at.brief}: {in_words(faults[0])}" if faults else ""
        height -= draw_banner(self._canvas, words, self._style.scale)
        advance, lines = theme.width("m", size, True), buffer.text.split("\n")
        columns = max(int((width - left - px(12)) / advance), 4)
        if self._followed != (buffer.caret, buffer.text):
            self._followed = (buffer.caret, buffer.text)
            self._scroll.keep_in_sight(buffer.row)
            shift = min(self._left_column, max(buffer.column - 8, 0))
            self._left_column = max(shift, buffer.column - columns + 1) * (buffer.column >= columns)
        rows = self._scroll.rows(len(lines), pitch, Box(0, 0, width, height), pointer.wheel, layer)
        first, wrong = self._left_column, {f.at.line - 1 for f in faults if f.at.file == self.file}
        start, end = buffer.selection
        at = buffer.place_of(rows[0][0], 0) if rows else 0
        for row, box in rows:
            if row in wrong or row == buffer.row:
                shade = (
                    theme.faded(theme.RED, 0.2) if row in wrong else theme.faded(theme.WHITE, 0.05)
                )
                layer.box(Box(3, box.y, width - 12, pitch), shade)
            low, high = max(start - at - first, 0), min(end - at, len(lines[row]) + 1) - first
            if high > low:
                marked = Box(
                    left + low * advance, box.y, (min(high, columns) - low) * advance, pitch
                )
                layer.box(marked, theme.faded(theme.ACCENT, 0.35))
            layer.text((0, box.y + 1), f"{row + 1:>4}", theme.FAINT, size, True)
            for column, piece, colour in source_text.cut(lines[row], first, first + columns):
                layer.text((left + column * advance, box.y + 1), piece, colour, size, True)
            if row == buffer.row and self._has_keys:
                caret = Box(left + (buffer.column - first) * advance, box.y, 2, pitch)
                self._canvas.front.box(caret, theme.WHITE)
            at += len(lines[row]) + 1
        if rows and (pointer.pressed or (pointer.held and pointer.dragging)):
            down, across = rows[0][0] + pointer.at[1] // pitch, (pointer.at[0] - left) / advance
            selects = pointer.dragging or is_down("ModShift")
            buffer.go(buffer.place_of(int(down), first + round(across)), selects)
            if pointer.double_clicked:
                buffer.select_word()
