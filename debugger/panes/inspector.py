"""Why the selected agent did what it did, its values, its params, and where to stop."""

from __future__ import annotations

import functools
import math
import time
from collections.abc import Callable, Mapping
from typing import Any

from bt_ai.language.agent.spec import NodeSpec
from bt_ai.plain import show
from bt_ai.runtime.trace import INTERRUPTED, RUNNING
from bt_ai.session import commands
from bt_ai.session.commands import Breakpoint, Command, SetBreakpoint, SetWatch, Watch

from ..state import DebuggerState
from ..widgets import theme
from ..widgets.controls import Panel, Tabs
from ..widgets.form import Choice, Form
from ..widgets.geometry import Box
from ..widgets.style import Style
from . import node_choices

_SECONDS_BETWEEN_DRAWS = 0.12
"""While it plays, since text that changes every frame cannot be read."""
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
    def __init__(self, desk: DebuggerState, style: Style, root: int) -> None:
        self._desk = desk
        self.panel = Panel(style, root)
        self._tabs = Tabs(style, self.panel, "Why", "Values", "Params", "Breaks")
        self._form = Form(style, self.panel.item)
        self._for_any, self._drawn_at = False, 0.0
        self._changes: dict[tuple[int, str], tuple[str, int]] = {}

    def place(self, box: Box) -> None:
        self.panel.place(box)
        self._form.place(self.panel.body)

    def draw(self, wheel: float) -> None:
        self._tabs.draw()
        if self._desk.status.playing and time.monotonic() < self._drawn_at + _SECONDS_BETWEEN_DRAWS:
            return
        self._drawn_at = time.monotonic()
        pages = {"Why": self._why, "Values": self._values, "Params": self._params}
        pages.get(self._tabs.chosen, self._breaks)()
        self._form.finish()

    def _sends(self, command: Command) -> Callable[[], str]:
        return functools.partial(self._desk.send, command)

    def _why(self) -> None:
        desk, form, node = self._desk, self._form, self._desk.chosen
        if not desk.nodes or not desk.detail:
            nobody = "Click an agent to see why it does what it does."
            form.text(desk.session.why(desk.agent) if desk.agent else nobody, theme.DIM)
            return
        if desk.trace.tick not in (0, desk.status.tick):
            form.text(f"It last thought at tick {desk.trace.tick}.", theme.DIM)
        if node:
            self._explain(node)
        else:
            for index in (desk.nodes[0].children or (0,))[:_MOST_ROWS]:
                outcome = desk.outcome(index)
                ask = functools.partial(desk.choose, desk.nodes[index])
                name, sentence = desk.nodes[index].name, desk.session.why(desk.agent, index)
                glyph, word = theme.OUTCOME_GLYPHS[outcome], theme.OUTCOME_WORDS[outcome]
                form.link(Choice(f"{glyph} {name}", ask, word))
                colour = theme.TEXT if outcome in (RUNNING, INTERRUPTED) else theme.DIM
                form.text(sentence.removeprefix(f"{name} "), colour)
        if not node and desk.detail.blackboard:
            self._board("BLACKBOARD", desk.agent, desk.detail.blackboard)
        for dither in desk.dithers:
            if dither.first <= desk.status.tick <= dither.last + _DITHER_TICKS:
                form.text(f"⚠ {desk.label} {dither}", theme.AMBER)
                break

    def _explain(self, node: NodeSpec) -> None:
        desk, form, outcome = self._desk, self._form, self._desk.outcome(node.index)
        back = Choice("←", functools.partial(desk.choose, None))
        heading = f"{node.name}: {theme.OUTCOME_GLYPHS[outcome]} {theme.OUTCOME_WORDS[outcome]}"
        form.item_line(back, heading, theme.OUTCOME_COLOURS[outcome])
        form.text(desk.session.why(desk.agent, node.index))
        if node.detail:
            form.text(f"{node.key}: {node.detail}", theme.DIM)
        if node.doc:
            form.text(node.doc, theme.DIM)
        form.heading("BREAK ON")
        form.buttons(node_choices.breaks(desk, node, self._for_any))
        self._scope()
        form.heading("FORCE ITS RESULT")
        forcings = node_choices.forcings(desk, node)
        form.buttons([c._replace(label=c.label.removeprefix("force ")) for c in forcings])

    def _scope(self) -> None:
        desk = self._desk
        labels = {True: f"for any {desk.cast.kind if desk.cast else 'agent'}"}
        labels = ({False: f"for {desk.label}"} if desk.cast else {}) | labels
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
            with self._desk.reporting():
                self._desk.send(command(self._desk.session.read_value(text)))

        return None if self._desk.session.cannot("edit") else take

    def _board(self, heading: str, agent: int, values: Mapping[str, Any]) -> None:
        self._form.heading(heading)
        tick = self._desk.status.tick
        if len(self._changes) > 1000:
            self._changes.clear()
        for key, value in values.items():
            text = show(value)
            before, since = self._changes.get((agent, key), (text, -_CHANGE_SHOWS_FOR))
            since = since if text == before else tick
            self._changes[agent, key] = (text, since)
            take = self._typed(functools.partial(commands.SetValue, agent, key))
            self._form.value(key, text, take, abs(tick - since) < _CHANGE_SHOWS_FOR)
        if not values:
            self._form.text("No keys.", theme.FAINT)

    def _values(self) -> None:
        desk, form, frame = self._desk, self._form, self._desk.frame
        form.text(desk.label or "Nobody is selected.")
        form.prompt(
            "watch an expression", lambda text: desk.send(SetWatch(Watch(text, desk.agent)))
        )
        for watch in desk.session.watches:
            whose = "" if watch.agent == desk.agent else f", for {frame.label(watch.agent)}"
            words = f"{watch.expression} = {desk.session.value(watch)}{whose}"
            form.item_line(Choice("×", self._sends(SetWatch(watch, False))), words, theme.ACCENT)
        if desk.detail:
            self._board("BLACKBOARD", desk.agent, desk.detail.blackboard)
        if frame.shared:
            self._board("SHARED", 0, frame.shared)
        if refusal := desk.session.cannot("edit"):
            form.text(f"Read only: {refusal}", theme.FAINT)
        if frame.metrics:
            form.heading("GAME")
        for name, value in frame.metrics.items():
            form.value(name, show(value), None, False)
        if frame.stage.has_world and not desk.is_gone:
            form.heading("BODY")
            hidden = ("id", "breed", "branch", "present", "asleep", "piloted", "steer_weight")
            links = {overlay.source for overlay in frame.stage.overlays if overlay.type == "link"}
            for name, column in frame.columns.items():
                if name not in hidden:
                    value = column[frame.row(desk.agent)].tolist()
                    text = show(tuple(value) if column.ndim > 1 else value)
                    if name in links:
                        text = frame.label(value) if value else "none"
                    form.value(name, text, None, False)

    def _params(self) -> None:
        desk, form, cast = self._desk, self._form, self._desk.cast
        if not cast or not cast.params:
            form.text(f"{cast.name} has no params." if cast else "Nobody is selected.", theme.DIM)
            return
        live = {**cast.params, **desk.frame.params.get(cast.name, {})}
        refusal = desk.session.cannot("edit")
        form.text(f"Read only: {refusal}" if refusal else f"For every {cast.name}", theme.DIM)
        look = "on" if live != cast.params else "plain"
        save = self._sends(commands.SaveParams())
        form.buttons([Choice("Save to YAML", save, look, desk.session.cannot("save params"))])
        for name, loaded in cast.params.items():
            command = functools.partial(commands.SetParam, cast.name, name)
            form.value(name, show(live[name]), self._typed(command), live[name] != loaded)
            is_number = all(type(v) in (int, float) and abs(v) < 1e12 for v in (loaded, live[name]))
            if is_number and not refusal:
                form.slider(live[name], *slider_range(loaded), self._slid(command, loaded))

    def _slid(self, command: Callable[[Any], Command], loaded: float) -> Callable[[float], str]:
        def take(value: float) -> str:
            value = float(f"{value:.3g}")
            is_whole = isinstance(loaded, int) and abs(loaded) > 1
            return self._desk.send(command(round(value) if is_whole else value))

        return take

    def _breaks(self) -> None:
        desk, form = self._desk, self._form

        def add(point: Breakpoint) -> str:
            return desk.send(SetBreakpoint(node_choices.aimed(desk, point, self._for_any)))

        self._scope()
        form.prompt("break on an event", lambda text: add(Breakpoint("event", text)))
        form.prompt("break when an expression holds", lambda t: add(Breakpoint("expression", t)))
        if names := sorted(desk.event_names)[:12]:
            form.heading("EVENTS SEEN")
            points = {theme.shortened(n, theme.BODY, 200): Breakpoint("event", n) for n in names}
            form.buttons(
                [
                    node_choices.toggle(desk, label, point, self._for_any)
                    for label, point in points.items()
                ]
            )
        form.heading("BREAKPOINTS")
        for point in desk.session.breakpoints:
            form.item_line(Choice("×", self._sends(SetBreakpoint(point, False))), str(point))
        if not desk.session.breakpoints:
            form.text("None. To break on a node, click it in the tree.", theme.FAINT)
        if desk.session.forced:
            form.heading("FORCED")
        for (agent, path), result in desk.session.forced.items():
            words = f"{path.rpartition('/')[2]} gives {result}, for {desk.frame.label(agent)}"
            form.item_line(Choice("×", self._sends(commands.Force(agent, path, None))), words)
