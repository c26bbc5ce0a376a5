"""The YAML, with each node's outcome in the margin. A line or the whole file can be edited."""

from __future__ import annotations

import functools
from contextlib import suppress
from pathlib import PureWindowsPath

import dearpygui.dearpygui as dpg

from bt_ai.errors import Error
from bt_ai.language.agent.spec import NodeSpec, branch_indices
from bt_ai.session.commands import WriteSource

from ..dialogs import Dialogs
from ..state import DebuggerState
from ..widgets import theme
from ..widgets.controls import Button, Panel, text_box
from ..widgets.form import Choice
from ..widgets.geometry import Box
from ..widgets.pointer import Pointer
from ..widgets.scrolling import Scroll
from . import source_text


def _brief(file: str) -> str:
    return PureWindowsPath(file).name  # which takes either slash


class SourceView:
    """The Source tab: the text of one YAML file."""

    def __init__(self, state: DebuggerState, dialogs: Dialogs, panel: Panel) -> None:
        self._state, self._dialogs, self._panel, style = state, dialogs, panel, dialogs.style
        self._px = style.px
        self._box = text_box(style, panel.item, self._finish_line, show=False, pos=(0, 0))
        dpg.bind_item_font(self._box, style.mono)
        dpg.bind_item_theme(self._box, style.inline)
        self._canvas = panel.canvas()
        self._pointer, self._scroll = Pointer(self._canvas), Scroll()
        self._file, self._broken = "", ""
        self._seen: tuple[object, ...] = ()
        self._editing: tuple[str, int] | None = None
        """The file's text when the edit began, and the line."""
        self._was_active, self._branch = False, -1
        self.controls: int = dpg.add_group(parent=panel.controls, horizontal=True)
        self._files = Button(style, self.controls, "file", self._pick, "Show another file")
        tip = "Edit this file (E). Or double-click a line to edit that alone."
        self._edit = Button(style, self.controls, "Edit", self.edit, tip)

    def place(self) -> None:
        self._canvas.place(self._panel.box, self._panel.body)

    def hide(self) -> None:
        self._stop_editing()
        self._canvas.flush()
        dpg.hide_item(self._canvas.item)

    def _pick(self) -> None:
        def show(file: str) -> None:
            self._file = file

        files = self._state.frame.scene.sources
        self._dialogs.menu([Choice(_brief(f), functools.partial(show, f)) for f in files])

    def _refusal(self) -> str:
        if not self._state.target:
            return "An attached program's files are edited in your own editor."
        return self._state.session.cannot("reload") or ("" if self._file else "There is no file.")

    def _on_disk(self) -> str | None:
        if refusal := self._refusal():
            self._state.say(refusal, "warning")
            return None
        with self._state.reporting():
            return self._state.session.source(self._file)
        return None

    def edit(self) -> None:
        if (base := self._on_disk()) is None:
            return
        file, saved = self._file, [base]
        style, window = (
            self._dialogs.style,
            self._dialogs.modal(f"Edit {_brief(file)}", holds_work=True),
        )
        width = min(dpg.get_viewport_client_width() - self._px(60), self._px(860))
        height = min(dpg.get_viewport_client_height() - self._px(230), self._px(640))
        size = {"width": width, "height": height, "multiline": True, "on_enter": False}
        box = text_box(style, window, id, default_value=base, **size)
        dpg.bind_item_font(box, style.mono)

        def attempt() -> str:
            text = dpg.get_value(box)
            complaint = self._write(WriteSource(file, text, saved[-1]))
            if not complaint:
                saved.append(text)
            return "\n".join((complaint or self._state.status.load_error).splitlines()[:6])

        self._dialogs.footer("Save and reload (Ctrl+S)", attempt, width)
        dpg.focus_item(box)

    def _write(self, command: WriteSource) -> str:
        refusal = self._state.send(command)
        self._state.session.run_until_idle()
        self._state.refresh()
        return refusal

    def _start_line(self, line: int, shown: str) -> None:
        if (base := self._on_disk()) is None:
            return
        lines = base.split("\n")
        if lines[line - 1 : line] != shown.split("\n")[line - 1 : line]:
            self._state.say(
                "That line has changed since this tick. Edit shows the file.", "warning"
            )
            return
        self._editing, self._was_active = (base, line), False
        dpg.configure_item(self._box, default_value=lines[line - 1], show=True)
        dpg.focus_item(self._box)

    def _finish_line(self, text: str) -> None:
        if self._editing:
            base, line = self._editing
            self._stop_editing()
            lines = base.split("\n")
            lines[line - 1] = text
            self._write(WriteSource(self._file, "\n".join(lines), base))

    def _stop_editing(self) -> None:
        if self._editing:
            self._editing = None
            dpg.hide_item(self._box)

    def _follow(self) -> int:
        """Goes to the file of a new error or choice, and returns the line to bring into sight."""
        state = self._state
        error, sources = state.status.load_error, state.frame.scene.sources
        seen = (state.reveals, state.archetype and state.archetype.kind, error)
        branch, before = state.trace.branch(state.nodes), self._branch
        self._branch = branch
        if self._editing:
            return 0
        if seen == self._seen and (self._file in sources or error):
            at = state.nodes[branch_indices(state.nodes)[branch]].at if branch >= 0 else None
            is_news = branch != before and not (state.chosen or error or self._pointer.over)
            return at.line if at and is_news and at.file == self._file else 0
        is_new_error, self._seen, self._branch = error and error not in self._seen, seen, -1
        if is_new_error and (fault := source_text.first_fault(error)):
            with suppress(Error, OSError):
                self._file, self._broken = fault[0], state.session.source(fault[0])
                return fault[1]
        node = state.chosen or next(iter(state.nodes), None)
        is_known = node and node.at.file in sources
        self._file = node.at.file if node and is_known else next(iter(sources), "")
        return node.at.line if node and is_known else 0

    def draw(self, wheel: float) -> None:
        state, px, layer, pointer = self._state, self._px, self._canvas.back, self._pointer
        dpg.show_item(self._canvas.item)
        pointer.read(wheel)
        wanted, (width, height) = self._follow(), self._canvas.size
        fault = source_text.first_fault(state.status.load_error)
        fault_line = fault[1] if fault and fault[0] == self._file else 0
        text = self._broken if fault_line else state.frame.scene.sources.get(self._file, "")
        size, left, top = px(13), px(50), self._show_error()
        advance = theme.width("m", size, True)
        rows = (
            source_text.rows(text, max(int((width - left - px(10)) / advance), 12)) if text else ()
        )
        if wanted:
            self._scroll.reveal(next((n for n, row in enumerate(rows) if row.line == wanted), 0))
        nodes = [] if fault_line else [node for node in state.nodes if node.at.file == self._file]
        starts = {node.at.line: node for node in reversed(nodes)}
        chosen, area = state.chosen, Box(0, top, width, height - top)
        marked = _lines_of(chosen) if chosen and chosen.at.file == self._file and nodes else ()
        for place, box in self._scroll.rows(len(rows), px(16), area, pointer.wheel, layer):
            row = rows[place]
            if row.line == fault_line or row.line in marked:
                shade = theme.faded(theme.RED if fault_line else theme.ACCENT, 0.16)
                layer.box(Box(3, box.y, width - 12, box.height), shade)
            if row.is_first:
                layer.text((0, box.y + 1), f"{row.line:>4}", theme.WIRE, size, True)
            if row.is_first and row.line in starts and starts[row.line].index in state.outcomes:
                outcome = state.outcome(starts[row.line].index)
                glyph, colour = theme.OUTCOME_GLYPHS[outcome], theme.OUTCOME_COLOURS[outcome]
                layer.text((px(33), box.y + 1), glyph, colour, size)
            if self._editing and self._editing[1] == row.line:
                if row.is_first:
                    at = (int(self._panel.body.x + left), int(self._panel.body.y + box.y))
                    dpg.configure_item(self._box, pos=at, width=int(width - left - px(10)))
                continue
            for column, words, colour in row.pieces:
                layer.text((left + column * advance, box.y + 1), words, colour, size, True)
            if pointer.double_clicked and box.holds(pointer.at):
                self._start_line(row.line, text)
            elif pointer.clicked and box.holds(pointer.at) and not self._editing:
                above = [line for line in starts if line <= row.line]
                state.choose(starts[max(above)] if above else None)
                self._seen = (state.reveals, *self._seen[1:])
        if not text:
            layer.text((px(10), top + px(4)), "This tree has no YAML.", theme.DIM, px(15))
        self._watch_line_box()
        self._files.show(f"{theme.shortened(_brief(self._file), px(15), px(130))} ▾")
        dpg.configure_item(self._files.item, show=bool(self._file))
        self._edit.show(refusal=self._refusal())
        self._canvas.flush()

    def _watch_line_box(self) -> None:
        if self._editing:
            if dpg.is_item_active(self._box):
                self._was_active = True
            elif self._was_active:
                self._stop_editing()
            else:
                dpg.focus_item(self._box)

    def _show_error(self) -> float:
        """Returns the height that it takes."""
        px, error, width = self._px, self._state.status.load_error, self._canvas.size[0]
        if not error:
            return 0
        words = f"{error.splitlines()[0].partition(': error: ')[2] or error} The old tree runs on."
        lines = theme.wrapped(words, px(13), width - px(24), 4)
        height = len(lines) * px(15) + px(8)
        self._canvas.back.box(
            Box(3, 0, width - 6, height), theme.tinted(theme.RED, 0.22), rounding=4
        )
        for number, line in enumerate(lines):
            self._canvas.back.text((px(11), px(4) + number * px(15)), line, theme.TEXT, px(13))
        return height + px(3)


def _lines_of(node: NodeSpec) -> set[int]:
    own = (expr.at for expr in (node.start_if, node.keep_while, node.test) if expr)
    return {at.line for at in (node.at, *own) if at.file == node.at.file}
