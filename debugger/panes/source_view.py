"""The Source tab: a YAML file, with each node's outcome in the margin.

A line can be edited in place.
"""

from __future__ import annotations

import functools
from contextlib import suppress
from pathlib import Path, PureWindowsPath

import dearpygui.dearpygui as dpg

from bt_ai.authoring.editing.syntax import EditRefused
from bt_ai.errors import Error
from bt_ai.language.agent.spec import NodeSpec
from bt_ai.language.diagnostics import Diagnostic, Position
from bt_ai.language.yaml.text import tidy

from ..dialogs import Dialogs
from ..editor import Editor, in_words
from ..widgets import theme
from ..widgets.banner import draw_banner
from ..widgets.controls import Button, Panel, text_box
from ..widgets.form import Choice
from ..widgets.geometry import Box
from . import source_text
from .tab_view import TabView


def _brief(file: str) -> str:
    return PureWindowsPath(file).name  # which takes either slash


class SourceView(TabView):
    """The Source tab: the text of one YAML file."""

    def __init__(self, editor: Editor, dialogs: Dialogs, panel: Panel, edit: Choice) -> None:
        """`edit` opens the text editor."""
        self._editor, self._dialogs, style = editor, dialogs, dialogs.style
        self._box = text_box(style, panel.item, self._finish_line, show=False, pos=(0, 0))
        dpg.bind_item_font(self._box, style.mono)
        dpg.bind_item_theme(self._box, style.inline)
        super().__init__(editor.state, style, panel)
        self._file, self._faulty_text = "", ""
        self._seen: tuple[object, ...] = ()
        self._editing: tuple[str, int] | None = None
        """The file's text when the edit began, and the line."""
        self._was_active, self._branch = False, -1
        self._files = Button(style, self.controls, "file", self._pick, "Show another file")
        tip = "Edit this file (E). Or double-click a line to edit that alone."
        self._edit = Button(style, self.controls, edit.label, edit.act, tip)

    def hide(self) -> None:
        self._stop_editing()
        super().hide()

    def _pick(self) -> None:
        def show(file: str) -> None:
            self._file = file

        files = self._state.frame.scene.sources
        self._dialogs.menu([Choice(_brief(f), functools.partial(show, f)) for f in files])

    def position(self) -> Position:
        """Where the text editor should open: at an error, the chosen node, or the file on show."""
        fault, editor = self._fault(), self._editor
        if fault and Path(fault.at.file).is_file():
            return fault.at
        if editor.is_on_level:
            return editor.project.spec.at
        if self._state.chosen and self._state.chosen.at.file == self._file:
            with suppress(EditRefused):  # a node that an alias shares is at its anchor
                return editor.written().at
            return self._state.chosen.at
        return Position(self._file or editor.project.spec.at.file)

    def _fault(self) -> Diagnostic | None:
        project = self._state.project
        return next(
            iter((*(project.faults if project else ()), *self._state.status.load_faults)), None
        )

    def _start_line(self, line: int, shown: str) -> None:
        base = self._editor.project.state(self._file).text
        lines = base.split("\n")
        if tidy(base).split("\n")[line - 1 : line] != tidy(shown).split("\n")[line - 1 : line]:
            raise EditRefused("That line has changed since this tick. Edit shows the file.")
        self._editing, self._was_active = (base, line), False
        dpg.configure_item(self._box, default_value=lines[line - 1].lstrip(), show=True)
        dpg.focus_item(self._box)

    def _finish_line(self, text: str) -> None:
        if self._editing:
            base, line = self._editing
            self._stop_editing()
            self._editor.require_unchanged(self._file, base)
            lines = base.split("\n")
            old = lines[line - 1]
            # The box holds the line without its indentation, which stays unless another is typed.
            lines[line - 1] = old[: len(old) - len(old.lstrip())] * (text[:1] != " ") + text
            self._editor.commit(
                f"edited line {line}", {self._file: "\n".join(lines)}, is_typed=True
            )

    def _stop_editing(self) -> None:
        if self._editing:
            self._editing = None
            dpg.hide_item(self._box)

    def _follow(self) -> int:
        """Goes to the file of a new error or choice, and returns the line to bring into sight."""
        state = self._state
        error, sources = self._fault(), state.frame.scene.sources
        level = self._editor.is_on_level and self._editor.project.spec.at.file
        seen = (state.reveals, state.archetype and state.archetype.name, error, level)
        branch, before = state.branch.index if state.branch else -1, self._branch
        self._branch = branch
        if self._editing:
            return 0
        if seen == self._seen and (self._file in sources or error):
            at = state.nodes[branch].at if branch >= 0 else None
            is_news = branch != before and not (
                state.chosen or error or level or self._pointer.over
            )
            return at.line if at and is_news and at.file == self._file else 0
        is_new_error, self._seen, self._branch = error and error not in self._seen, seen, -1
        if is_new_error and error:
            with suppress(Error, OSError):  # a fault that is in no file shows only in the banner
                self._file, self._faulty_text = error.at.file, self._newest(error.at.file)
                return error.at.line
        if level:
            self._file = level
            return 0
        node = state.chosen or next(iter(state.nodes), None)
        is_known = node and node.at.file in sources
        self._file = node.at.file if node and is_known else next(iter(sources), "")
        return node.at.line if node and is_known else 0

    def _newest(self, file: str) -> str:
        project = self._state.project
        return project.state(file).text if project else self._state.session.source(file)

    def _draw_rows(self) -> None:
        state, px, layer, pointer = self._state, self._px, self._canvas.back, self._pointer
        wanted, (width, height) = self._follow(), self._canvas.size
        fault, drafts = self._fault(), state.project.drafts if state.project else {}
        fault_line = fault.at.line if fault and fault.at.file == self._file else 0
        text = self._faulty_text if fault_line else state.frame.scene.sources.get(self._file, "")
        text = drafts[self._file].text if self._file in drafts else text
        error = in_words(fault) if fault else state.status.load_error.partition("\n")[0]
        if fault and not fault_line and Path(fault.at.file).suffix:
            error = f"{fault.at.brief}: {error}"
        if error and (state.project is None or state.project.has_loaded):
            error += " The old tree runs on."
        size, left = px(13), px(50)
        height -= draw_banner(self._canvas, error, self._dialogs.style.scale)
        advance = theme.width("m", size, True)
        rows = (
            source_text.rows(text, max(int((width - left - px(10)) / advance), 12)) if text else ()
        )
        if wanted:
            self._scroll.reveal(next((n for n, row in enumerate(rows) if row.line == wanted), 0))
        nodes = (
            []
            if fault_line and not state.shows_draft
            else [node for node in state.nodes if node.at.file == self._file]
        )
        starts = {node.at.line: node for node in reversed(nodes)}
        chosen, area = state.chosen, Box(0, 0, width, height)
        marked = _lines_of(chosen) if chosen and chosen.at.file == self._file and nodes else ()
        for place, box in self._scroll.rows(len(rows), px(16), area, pointer.wheel, layer):
            row = rows[place]
            if row.line == fault_line or row.line in marked:
                shade = theme.faded(theme.RED if row.line == fault_line else theme.ACCENT, 0.16)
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
                with state.reporting():
                    self._start_line(row.line, text)
            elif pointer.clicked and box.holds(pointer.at) and not self._editing:
                above = [line for line in starts if line <= row.line]
                state.choose(starts[max(above)] if above else None)
                self._editor.is_in_world = False
                self._seen = (state.reveals, *self._seen[1:])
        if not text:
            layer.text((px(10), px(4)), "This tree has no YAML.", theme.DIM, px(15))
        self._watch_line_box()
        self._files.show(f"{theme.shortened(_brief(self._file), px(15), px(130))} ▾")
        dpg.configure_item(self._files.item, show=bool(self._file))
        self._edit.show(refusal=self._editor.refusal)

    def _watch_line_box(self) -> None:
        if self._editing:
            if dpg.is_item_active(self._box):
                self._was_active = True
            elif self._was_active:  # a click elsewhere keeps what was typed; Esc has undone it
                typed = dpg.get_value(self._box)
                self._dialogs.style.later.append(functools.partial(self._finish_line, typed))
            else:
                dpg.focus_item(self._box)


def _lines_of(node: NodeSpec) -> set[int]:
    own = (expr.at for expr in (node.start_if, node.keep_while, node.test) if expr)
    return {at.line for at in (node.at, *own) if at.file == node.at.file}
