"""The timeline pane: an agent's branch, events, watched values, and a lane for each node."""

from __future__ import annotations

import functools
import math

import dearpygui.dearpygui as dpg
import numpy as np

from bt_ai.render import strokes
from bt_ai.runtime.trace import FAILURE, INTERRUPTED, RUNNING, SUCCESS
from bt_ai.session import world_marks
from bt_ai.session.commands import Seek
from bt_ai.session.protocol import ASLEEP, Timeline
from bt_ai.world.geometry import Array

from ..state import DebuggerState
from ..widgets import theme
from ..widgets.controls import Button, Panel
from ..widgets.geometry import Box
from ..widgets.plot import Plot, segments
from ..widgets.pointer import Pointer
from ..widgets.scrolling import Scroll
from ..widgets.style import Style
from .lanes import lanes_that_fit, runs

_LEAST_SPAN, _MOST_SPAN = 20, 7200
_MOST_PLOTS = 3


class TimelinePane:
    """The pane that draws history against ticks, in which a click goes to a tick."""

    def __init__(self, state: DebuggerState, style: Style, root: int) -> None:
        self._state, self._px = state, style.px
        self.panel = Panel(style, root, "TIMELINE")
        self._plot = Plot(style, self.panel.item)
        self._canvas = self.panel.canvas()
        self._pointer, self._scroll = Pointer(self._canvas), Scroll()
        self._start, self._span, self._reveals = 0.0, 400.0, state.reveals
        self._left = self._pitch = 1.0
        self._scrubbing, self._branch = False, -1
        self.is_complete = True
        self._slider: int = dpg.add_slider_int(
            parent=self.panel.controls,
            no_input=True,
            callback=lambda: state.send(Seek(dpg.get_value(self._slider))),
        )
        self._shows_agents, tip = False, "A row for each agent, in place of one for each node"
        self._rows_button = Button(style, self.panel.controls, "All", self._switch_rows, tip)
        for label, notches, tip in (("−", -3, "Show more ticks"), ("+", 3, "Show fewer ticks")):
            Button(style, self.panel.controls, label, functools.partial(self._zoom, notches), tip)

    def place(self, box: Box) -> None:
        self.panel.place(box)
        self._plot.place(self.panel.body)
        self._canvas.place(box, self.panel.body)
        dpg.configure_item(self._slider, width=max(int(box.width - self._px(295)), 20))

    def _switch_rows(self) -> None:
        self._shows_agents = not self._shows_agents

    def _zoom(self, notches: float, about: float | None = None) -> None:
        about = self._state.status.tick if about is None else about
        span = min(max(self._span / 1.25**notches, _LEAST_SPAN), _MOST_SPAN)
        self._start, self._span = about - (about - self._start) * span / self._span, span

    def _x(self, ticks: Array | float) -> Array:
        x: Array = self._left + (np.asarray(ticks) - self._start) * self._pitch
        return x

    def _tick_at(self, x: float) -> int:
        return math.floor(self._start + (x - self._left) / self._pitch)

    def _act(self) -> None:
        state, pointer = self._state, self._pointer
        if pointer.wheel and pointer.at[0] >= self._left:
            self._zoom(pointer.wheel, self._tick_at(pointer.at[0]))
        if pointer.pressed:
            self._scrubbing = pointer.at[0] >= self._left
        self._scrubbing &= pointer.held
        tick = min(max(self._tick_at(pointer.at[0]), state.status.first), state.status.last)
        if self._scrubbing and (tick != state.status.tick or state.status.playing):
            state.send(Seek(tick))
        status = state.status
        # The view holds still under the pointer, and otherwise keeps the tick shown in sight.
        if not (status.playing or 0 <= status.tick - self._start < self._span):
            self._start = status.tick - self._span / 2
        margin = 0 if self._scrubbing else self._span * 0.03
        start = min(max(self._start, status.tick + 1 + margin - self._span), status.tick - margin)
        self._start = max(min(start, status.last + 1 - self._span * 0.97), status.first)

    def draw(self, wheel: float) -> None:
        state, px, (width, height) = self._state, self._px, self._canvas.size
        self._pointer.read(wheel)
        self._left = min(px(176), width / 3)
        self._act()
        self._pitch, status = max(width - self._left - px(14), 1) / self._span, state.status
        first, last = math.ceil(self._start), min(int(self._start + self._span) - 1, status.last)
        line = state.session.timeline(state.agent, first, max(last, first))
        self.is_complete, state.dithers = line.is_complete, line.dithers
        state.event_names.update(event.name for event in line.events)
        self._ruler()
        self._label("branch", px(9), px(18))
        self._branches(line, state.agent, px(18))
        self._events(line, px(35))
        top = px(51)
        for watch in state.session.watches[-_MOST_PLOTS:]:
            if top + px(34) < height - px(28):
                values = state.session.series(watch, first, max(last, first))
                whose = "" if watch.agent == state.agent else f"{state.frame.label(watch.agent)}: "
                self._series(whose + watch.expression, first, values, Box(0, top, width, px(32)))
                top += px(34)
        if self._shows_agents:
            self._agent_rows(first, max(last, first), Box(0, top, width, height - top))
        else:
            self._lanes(line, Box(0, top, width, height - top))
        self._rows_button.show(look="on" if self._shows_agents else "plain")
        x = round(float(self._x(status.tick + 0.5)))
        self._canvas.back.line([(x, px(15)), (x, height)], theme.WHITE, 1.5)
        if not dpg.is_item_active(self._slider):
            limits = {"min_value": status.first, "max_value": max(status.last, status.first + 1)}
            words = f"tick %d of {status.last}"
            dpg.configure_item(self._slider, default_value=status.tick, format=words, **limits)
        self.panel.head(f"{state.frame.time:.2f} s")
        self._plot.flush()
        self._canvas.flush()

    def _label(self, words: str, x: float, y: float, colour: theme.Colour = theme.FAINT) -> None:
        size = self._px(theme.SMALL)
        words = theme.shortened(words, size, self._left - x - self._px(6))
        self._canvas.back.text((x, y), words, colour, size)

    def _ruler(self) -> None:
        px, (width, height) = self._px, self._canvas.size
        least = px(64) / self._pitch
        power = 10 ** math.floor(math.log10(max(least, 1)))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        ticks = np.arange(math.ceil(self._start / step) * step, self._start + self._span, step)
        xs = self._x(ticks).round()
        self._plot.lines(segments(xs, px(3), xs, height), theme.RAISED, 1, -1)
        for tick, x in zip(ticks.tolist(), xs.tolist(), strict=True):
            if x + theme.width(words := f"{tick:.0f}", px(12)) + 4 < width:
                self._canvas.back.text((x + 3, px(1)), words, theme.FAINT, px(12))

    def _bars(self, starts: Array, ends: Array, y: Array | float) -> Array:
        """Segments for spans of ticks, at least two pixels long so that one tick shows."""
        left = self._x(starts)
        return segments(left, y, np.maximum(self._x(ends), left + 2), y)

    def _branches(self, line: Timeline, agent: int, top: float) -> None:
        px, frame = self._px, self._state.frame
        archetype = frame.archetype_of(agent) or self._state.archetype
        names = dict(enumerate(archetype.branches if archetype else ())) | {ASLEEP: "asleep"}
        colours = strokes.branch_colours(frame.scene) | {"asleep": strokes.PLAIN}
        _, starts, ends, places = runs(line.branches[None])
        bars = self._bars(starts + line.first, ends + line.first, top + px(7))
        for place, name in names.items():
            spare = strokes.BRANCH_COLOURS[place % len(strokes.BRANCH_COLOURS)]
            colour = theme.tinted(theme.parse(colours.get(name, spare)), 0.85)
            self._plot.lines(bars[places == place], colour, px(14))
        for bar in np.flatnonzero(bars[:, 1, 0] - bars[:, 0, 0] > px(34)).tolist():
            if name := names.get(int(places[bar]), ""):
                left, right = bars[bar, :, 0].tolist()
                words = theme.shortened(name, px(12), (right - left) // 8 * 8 - 6)
                self._canvas.back.text((left + 4, top + px(1)), words, theme.BACKDROP, px(12))

    def _agent_rows(self, first: int, last: int, area: Box) -> None:
        state, px, pointer = self._state, self._px, self._pointer
        agents, wheel = state.frame.agents(), pointer.wheel * (pointer.at[0] < self._left)
        for row, box in self._scroll.rows(len(agents), px(17), area, wheel, self._canvas.back):
            id = int(agents[row])
            line = state.session.timeline(id, first, last)
            self.is_complete &= line.is_complete
            self._label(
                state.frame.label(id), px(9), box.y, theme.TEXT if id == state.agent else theme.DIM
            )
            self._branches(line, id, box.y)
            if pointer.clicked and pointer.at[0] < self._left and box.holds(pointer.at):
                state.select(id)

    def _events(self, line: Timeline, top: float) -> None:
        px, pointer, layer = self._px, self._pointer, self._canvas.back
        self._label("events", px(9), top)
        notes = [(tick, text, theme.WHITE) for tick, text in line.marks]
        notes += [(d.first, "⚠ dithers", theme.RED) for d in line.dithers]
        notes += [(event.tick, event.name, theme.ACCENT) for event in line.events[-200:]]
        sent = world_marks.message_words(
            self._state.frame, self._state.agent, line.messages[-2000:]
        )
        notes += [(*mark, theme.parse(world_marks.MESSAGE_COLOUR)) for mark in sent[-200:]]
        for dither in line.dithers:
            span = np.array([[max(dither.first, line.first)], [dither.last + 1]])
            self._plot.lines(self._bars(span[0], span[1], top - px(1)), theme.RED, px(3), 1)
        notes = sorted(note for note in notes if note[0] >= line.first)
        xs = self._x(np.array([note[0] + 0.5 for note in notes])).round().tolist()
        pointed_at = []
        for x, following, (tick, text, colour) in zip(
            xs, [*xs[1:], self._canvas.size[0] - px(8)], notes, strict=False
        ):
            if following - x >= 1:
                layer.box(Box(x - 1, top + px(2), 3, px(10)), colour)
            if following - x > px(36):
                words = theme.shortened(text, px(12), (following - x) // 8 * 8 - 8)
                layer.text((x + 5, top + px(1)), words, colour, px(12))
            if pointer.over and Box(x - 5, top, 10, px(15)).holds(pointer.at):
                pointed_at.append(f"{text} (tick {tick})")
        if pointed_at:
            words = theme.shortened(", ".join(pointed_at), px(13), self._canvas.size[0] - px(30))
            room = theme.width(words, px(13)) + px(10)
            x = min(pointer.at[0], self._canvas.size[0] - room - 2)
            self._canvas.front.box(Box(x, top + px(16), room, px(19)), theme.HOVERED, rounding=4)
            self._canvas.front.text((x + px(5), top + px(19)), words, theme.TEXT, px(13))

    def _series(self, name: str, first: int, values: Array, box: Box) -> None:
        px, known = self._px, np.isfinite(values)
        self._label(name, px(9), box.y + px(1), theme.ACCENT)
        if not known.any():
            return
        low, high = float(values[known].min()), float(values[known].max())
        self._label(f"{low:.4g} to {high:.4g}", px(9), box.y + px(16))
        heights = (np.where(known, values, low) - low) / (high - low or 1)
        xs, ys = (
            self._x(first + 0.5 + np.arange(len(values))),
            box.bottom - 2 - heights * (box.height - 4),
        )
        joined = segments(xs[:-1], ys[:-1], xs[1:], ys[1:])[known[:-1] & known[1:]]
        self._plot.lines(joined, theme.ACCENT, 1.5)

    def _lanes(self, line: Timeline, area: Box) -> None:
        state, px, pointer, layer = self._state, self._px, self._pointer, self._canvas.back
        nodes = lanes_that_fit(state, int(area.height // px(14)))
        listed = {node.index for node in nodes}
        pitch = min(max(area.height // max(len(nodes), 1), px(14)), px(20))
        chosen = state.chosen
        if self._reveals != state.reveals and chosen and chosen.index in listed:
            self._scroll.reveal([node.index for node in nodes].index(chosen.index))
        elif not chosen and (branch := state.branch) and self._branch != branch.index:
            self._branch = branch.index
            if branch.index in listed:
                self._scroll.reveal([node.index for node in nodes].index(branch.index))
        self._reveals = state.reveals
        wheel = pointer.wheel if pointer.at[0] < self._left else 0
        rows = self._scroll.rows(len(nodes), pitch, area, wheel, layer)
        for row, box in rows:
            node, depth = nodes[row], max(nodes[row].path.count("/") - 1, 0)
            if node is chosen:
                layer.box(Box(3, box.y, box.width - 12, pitch), theme.faded(theme.WHITE, 0.1))
            outcome = state.outcome(node.index)
            colour = theme.AMBER if outcome == RUNNING else theme.DIM if depth else theme.TEXT
            name = f"on {node.on.name.value}" if node.on and node.name == node.key else node.name
            name += " ▸" if node.children and node.index + 1 not in listed else ""
            self._label(name, px(9 + 9 * min(depth, 7)), box.y + (pitch - px(13)) / 2, colour)
            if pointer.clicked and pointer.at[0] < self._left and box.holds(pointer.at):
                state.choose(node)
        if not rows or state.shows_draft or len(line.lanes) != len(state.nodes):
            return
        lanes, starts, ends, outcomes = runs(line.lanes[[nodes[row].index for row, _ in rows]])
        bars = self._bars(starts + line.first, ends + line.first, area.y + (lanes + 0.5) * pitch)
        is_leaf = np.array(
            [
                nodes[row].index + 1 == nodes[row].end or nodes[row].index + 1 not in listed
                for row, _ in rows
            ]
        )[lanes]
        looks = ((FAILURE, 0.2, 0.5), (RUNNING, 0.62, 1), (SUCCESS, 0.42, 1), (INTERRUPTED, 0.9, 1))
        for depth, (outcome, height, strength) in enumerate(looks):
            for leaves, dimming in ((True, 1), (False, 0.6 if outcome == RUNNING else 1)):
                colour = theme.tinted(theme.OUTCOME_COLOURS[outcome], strength * dimming)
                shown = bars[(outcomes == outcome) & (is_leaf == leaves)]
                self._plot.lines(shown, colour, round(pitch * height), depth)
