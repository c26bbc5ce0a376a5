"""The inspector pane: the selected agent's reasons, values, params and breakpoints."""

from __future__ import annotations

import functools
import math
import time
from collections.abc import Callable, Mapping
from typing import Any

from bt_ai.language.agent.spec import NodeSpec, branch_indices
from bt_ai.plain import show
from bt_ai.runtime.trace import INTERRUPTED, RUNNING
from bt_ai.session import commands
from bt_ai.session.commands import Command, SetWatch, Watch

from ..dialogs import Dialogs
from ..editor import Editor
from ..level_tools import LevelTools
from ..widgets import theme
from ..widgets.controls import Panel, Tabs
from ..widgets.form import Choice, Form, ShortcutChoice
from ..widgets.geometry import Box
from . import agent_facts, node_choices
from .breaks_page import draw_breaks
from .edit_pages import EditPages

_SECONDS_BETWEEN_DRAWS = 0.12
"""While it plays, since text that changes every frame cannot be read."""
_TABS, _EDIT_TABS = ("Why", "Values", "Params", "Breaks"), ("Node", "Agent", "Level", "Why")
_MOST_ROWS = 40
_DITHER_TICKS = 60
_CHANGE_SHOWS_FOR = 20


def slider_range(value: float) -> tuple[float, float]:
    """Round limits with room on both sides of the value in the file."""
    reach = abs(value) * 2.5 or 1
    power = 10 ** math.floor(math.log10(reach))
    high = math.ceil(reach / power) * power
    return -high if value < 0 else 0, high


class Inspector:
    """The pane with the Why, Values, Params and Breaks tabs."""

    def __init__(
        self,
        editor: Editor,
        tools: LevelTools,
        dialogs: Dialogs,
        root: int,
        choice: ShortcutChoice,
    ) -> None:
        self._editor, self._state, style = editor, editor.state, dialogs.style
        self.panel = Panel(style, root)
        self._tabs = Tabs(style, self.panel, *_EDIT_TABS[:-1], *_TABS)
        self._tabs.chosen = "Why"
        self._form = Form(style, self.panel.item)
        self._edit_pages = EditPages(editor, tools, dialogs, self._form, choice)
        self._debug_tab = self._drawn_tab = "Why"
        self._for_any, self._drawn_at = False, 0.0
        self._opened: set[str] = set()
        """The keys whose parts are listed."""
        self._changes: dict[tuple[int, str], tuple[str, int]] = {}

    def place(self, box: Box) -> None:
        self.panel.place(box)
        self._form.place(self.panel.body)

    def draw(self, wheel: float) -> None:
        editor, tabs = self._editor, self._tabs
        if tabs.chosen != self._drawn_tab and editor.is_on:
            editor.page = tabs.chosen
        elif tabs.chosen != self._drawn_tab:
            self._debug_tab = tabs.chosen
        wanted = editor.page if editor.is_on else self._debug_tab
        if wanted != self._drawn_tab:
            self._form.scroll_to_top()
        tabs.chosen = self._drawn_tab = wanted
        tabs.draw(_EDIT_TABS if editor.is_on else _TABS)
        if (
            self._state.status.playing
            and time.monotonic() < self._drawn_at + _SECONDS_BETWEEN_DRAWS
        ):
            return
        self._drawn_at = time.monotonic()
        pages = {"Why": self._why, "Values": self._values, "Params": self._params}
        edit_page = functools.partial(self._edit_pages.draw, tabs.chosen)
        (pages | {"Breaks": self._breaks}).get(tabs.chosen, edit_page)()
        self._form.finish()

    def _sends(self, command: Command) -> Callable[[], str]:
        return functools.partial(self._state.send, command)

    def _why(self) -> None:
        state, form, node = self._state, self._form, self._state.chosen
        if state.shows_draft:
            form.text("This tree is a draft, and does not run. Mend it, or undo.", theme.DIM)
            return
        if not state.nodes or not state.record:
            nobody = "Click an agent to see why it does what it does."
            form.text(state.session.why(state.agent) if state.agent else nobody, theme.DIM)
            return
        if state.trace.tick not in (0, state.status.tick):
            form.text(f"It last thought at tick {state.trace.tick}.", theme.DIM)
        if node:
            self._explain(node)
        else:
            for index in (branch_indices(state.nodes) or (0,))[:_MOST_ROWS]:
                outcome = state.outcome(index)
                ask = functools.partial(state.choose, state.nodes[index])
                name, sentence = state.nodes[index].name, state.session.why(state.agent, index)
                glyph, word = theme.OUTCOME_GLYPHS[outcome], theme.OUTCOME_WORDS[outcome]
                form.link(Choice(f"{glyph} {name}", ask, word))
                colour = theme.TEXT if outcome in (RUNNING, INTERRUPTED) else theme.DIM
                form.text(sentence.removeprefix(f"{name} "), colour)
            agent_facts.draw_states(state, form)
            agent_facts.draw_inbox(state, form)
            if state.record.blackboard:
                self._board("BLACKBOARD", state.agent, state.record.blackboard)
            agent_facts.draw_locals(state, form)
        for dither in state.dithers:
            if dither.first <= state.status.tick <= dither.last + _DITHER_TICKS:
                form.text(f"⚠ {state.label} {dither}", theme.AMBER)
                break

    def _explain(self, node: NodeSpec) -> None:
        state, form, outcome = self._state, self._form, self._state.outcome(node.index)
        back = Choice("←", functools.partial(state.choose, None))
        heading = f"{node.name}: {theme.OUTCOME_GLYPHS[outcome]} {theme.OUTCOME_WORDS[outcome]}"
        form.item_line(back, heading, theme.OUTCOME_COLOURS[outcome])
        form.text(state.session.why(state.agent, node.index))
        if node.detail:
            form.text(f"{node.key}: {node.detail}", theme.DIM)
        if node.doc:
            form.text(node.doc, theme.DIM)
        form.heading("BREAK ON")
        form.buttons(node_choices.breaks(state, node, self._for_any))
        self._scope()
        form.heading("FORCE ITS RESULT")
        forcings = node_choices.forcings(state, node)
        form.buttons([c._replace(label=c.label.removeprefix("force ")) for c in forcings])
        if guards := node_choices.guard_forcings(state, node):
            form.heading("FORCE A GUARD")
            form.buttons(guards)

    def _scope(self) -> None:
        state = self._state
        labels = {True: f"for any {state.archetype.kind if state.archetype else 'agent'}"}
        labels = ({False: f"for {state.label}"} if state.archetype else {}) | labels
        self._form.buttons(
            [
                Choice(
                    theme.shortened(label, theme.BODY, 180),
                    functools.partial(setattr, self, "_for_any", for_any),
                    "on" if for_any == self._for_any else "quiet",
                )
                for for_any, label in labels.items()
            ]
        )

    def _typed(self, command: Callable[[Any], Command]) -> Callable[[str], None] | None:
        def take(text: str) -> None:
            with self._state.reporting():
                self._state.send(command(self._state.session.read_value(text)))

        return None if self._state.session.cannot("edit") else take

    def _board(self, heading: str, agent: int, values: Mapping[str, Any]) -> None:
        self._form.heading(heading)
        tick = self._state.status.tick
        if len(self._changes) > 1000:
            self._changes.clear()
        for key, value in values.items():
            text = agent_facts.summary(value)
            before, since = self._changes.get((agent, key), (text, -_CHANGE_SHOWS_FOR))
            since = since if text == before else tick
            self._changes[agent, key] = (text, since)
            take = self._typed(functools.partial(commands.SetValue, agent, key))
            self._form.value(key, text, take, abs(tick - since) < _CHANGE_SHOWS_FOR)
            agent_facts.draw_inside(self._state, self._form, key, value, self._opened)
        if not values:
            self._form.text("No keys.", theme.FAINT)

    def _values(self) -> None:
        state, form, frame = self._state, self._form, self._state.frame
        form.text(state.label or "Nobody is selected.")
        form.prompt(
            "watch an expression", lambda text: state.send(SetWatch(Watch(text, state.agent)))
        )
        for watch in state.session.watches:
            whose = "" if watch.agent == state.agent else f", for {frame.label(watch.agent)}"
            words = f"{watch.expression} = {state.session.value(watch)}{whose}"
            form.item_line(Choice("×", self._sends(SetWatch(watch, False))), words, theme.ACCENT)
        if state.record:
            self._board("BLACKBOARD", state.agent, state.record.blackboard)
        agent_facts.draw_locals(state, form)
        agent_facts.draw_inbox(state, form)
        if frame.shared:
            self._board("SHARED", 0, frame.shared)
        if refusal := state.session.cannot("edit"):
            form.text(f"Read only: {refusal}", theme.FAINT)
        if frame.metrics:
            form.heading("GAME")
        for name, value in frame.metrics.items():
            form.value(name, show(value), None, False)
        if frame.scene.has_world and not state.is_gone:
            form.heading("BODY")
            hidden = ("id", "breed", "branch", "present", "asleep", "piloted", "steer_weight")
            links = {overlay.source for overlay in frame.scene.overlays if overlay.type == "link"}
            for name, column in frame.columns.items():
                if name not in hidden:
                    value = column[frame.row(state.agent)].tolist()
                    text = show(tuple(value) if column.ndim > 1 else value)
                    if name in links:
                        text = frame.label(value) if value else "none"
                    form.value(name, text, None, False)

    def _params(self) -> None:
        state, form, archetype = self._state, self._form, self._state.archetype
        if not archetype or not archetype.params:
            form.text(
                f"{archetype.name} has no params." if archetype else "Nobody is selected.",
                theme.DIM,
            )
            return
        live = {**archetype.params, **state.frame.params.get(archetype.name, {})}
        refusal = state.session.cannot("edit")
        form.text(f"Read only: {refusal}" if refusal else f"For every {archetype.name}", theme.DIM)
        look = "on" if live != archetype.params else "plain"
        save = self._editor.save_params
        form.buttons([Choice("Save to YAML", save, look, self._editor.refusal)])
        for name, loaded in archetype.params.items():
            command = functools.partial(commands.SetParam, archetype.name, name)
            form.value(name, show(live[name]), self._typed(command), live[name] != loaded)
            is_number = all(type(v) in (int, float) and abs(v) < 1e12 for v in (loaded, live[name]))
            if is_number and not refusal:
                form.slider(live[name], *slider_range(loaded), self._slid(command, loaded))

    def _slid(self, command: Callable[[Any], Command], loaded: float) -> Callable[[float], str]:
        def take(value: float) -> str:
            value = float(f"{value:.3g}")
            is_whole = isinstance(loaded, int) and abs(loaded) > 1
            return self._state.send(command(round(value) if is_whole else value))

        return take

    def _breaks(self) -> None:
        self._scope()
        draw_breaks(self._state, self._form, self._for_any)
