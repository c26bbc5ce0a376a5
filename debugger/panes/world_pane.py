"""The world pane: pan, zoom and follow; select, drag, spawn and remove."""

from __future__ import annotations

import functools
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from bt_ai.errors import Error
from bt_ai.language.scenario.spec import OBSTACLE
from bt_ai.plain import counted, show
from bt_ai.render import strokes as drawing
from bt_ai.render.candidates import COLOURS, Candidate
from bt_ai.session import focus, world_marks
from bt_ai.session.commands import Move, Remove, Spawn
from bt_ai.session.protocol import Caption

from ..dialogs import Dialogs
from ..editor import Editor
from ..level_tools import LevelTools
from ..widgets import theme
from ..widgets.controls import Button, Panel
from ..widgets.form import Choice
from ..widgets.geometry import Box, Camera, Point
from ..widgets.plot import Plot
from ..widgets.pointer import Pointer
from .level_overlay import LevelOverlay
from .world_picture import MOST_OUTLINES, OVERLAYS, WorldPicture

_GHOST = (205, 215, 255, 190)
_SHADE, _BAND = (5, 7, 13, 215), (0, 0, 0, 255)


class WorldPane:
    """The pane that draws the world and takes the mouse over it."""

    def __init__(self, editor: Editor, tools: LevelTools, dialogs: Dialogs, root: int) -> None:
        self._editor, self._state, self._dialogs = editor, editor.state, dialogs
        style = dialogs.style
        self._px = style.px
        self.panel = Panel(style, root, "WORLD", filled=False)
        self._plot = Plot(style, self.panel.item)
        self._canvas = self.panel.canvas()
        self._pointer, self._camera = Pointer(self._canvas), Camera()
        self._picture = WorldPicture(self._plot, self._camera, style.scale)
        self._level = LevelOverlay(tools, style, self._canvas, self._camera)
        self._follows, self._carried = False, 0
        self._bands = [0.0, 0.0]
        """The heights of the legends above and below. They only grow, so the view does not jump."""
        controls = self.panel.controls
        self._follow = Button(style, controls, "Follow", self.follow, "Keep it in the middle (F)")
        Button(style, controls, "Whole", self.fit, "Show the whole world (0)")

    def place(self, box: Box) -> None:
        self.panel.place(box)
        self._plot.place(self.panel.body)
        self._canvas.place(box, self.panel.body)
        self._camera.size, self._bands = self._canvas.size, [self._px(20), self._px(22)]

    def follow(self) -> None:
        self._follows = not self._follows
        row = self._state.frame.row(self._state.agent)
        if self._follows and self._camera.fitted and row >= 0:
            close = self._px(9) / max(float(self._state.frame.columns["radius"][row]), 1e-6)
            self._camera.zoom, self._camera.fitted = max(self._camera.zoom, close), False

    def fit(self) -> None:
        self._follows, self._camera.fitted = False, True

    def draw(self, wheel: float) -> None:
        state, camera = self._state, self._camera
        size = state.frame.scene.size
        above, below = self._bands
        whole = camera.zoom_to_hold(size, (self._px(8), (above + below) / 2 + self._px(3)))
        self._pointer.read(wheel)
        with state.reporting():
            self._act(whole)
        frame, row = state.frame, state.frame.row(state.agent)
        if camera.fitted:
            camera.x, camera.zoom = size[0] / 2, whole
            camera.y = size[1] / 2 + (below - above) / 2 / whole
        elif self._follows and row >= 0 and not self._carried:
            camera.x, camera.y = frame.columns["position"][row].tolist()
        self._picture.scenery(frame)
        key = self._overlays()
        counts = self._picture.bodies(frame)
        self._legend(
            {(f"{label}: {n:,}", colour): "■" for (label, colour), n in counts.items()}, True
        )
        self._legend(key, False)
        if self._editor.is_on_level:
            with suppress(Error):  # the Level tab says why its text cannot be read
                self._level.draw()
        else:
            self._mark_selected(row)
        for played in np.flatnonzero(frame.columns["piloted"] & frame.columns["present"])[:2]:
            if played != row:
                self._tag(*self._ring(int(played), theme.ACCENT), "you", theme.ACCENT)
        self._mark_pointed_at()
        self._follow.show(look="on" if self._follows else "plain")
        scores = [f"{name} {show(value)}" for name, value in frame.metrics.items()]
        x, y = camera.from_view(self._pointer.at)
        cursor = [f"{x:.0f}, {y:.0f}"] * self._pointer.pointing
        self.panel.head(" · ".join([*cursor, counted(len(frame.agents()), "agent"), *scores[:8]]))
        self._plot.flush()
        self._canvas.flush()

    def _under(self, point: Point) -> int:
        columns, zoom = self._state.frame.columns, self._camera.zoom
        if not len(columns["id"]):
            return 0
        offset = columns["position"] - self._camera.from_view(point)
        distance = np.hypot(offset[:, 0], offset[:, 1])
        is_near = columns["present"] & (distance < columns["radius"] + self._px(10) / zoom)
        row = int(np.where(is_near, distance, np.inf).argmin())
        return int(columns["id"][row]) if is_near[row] else 0

    def _act(self, whole: float) -> None:
        state, pointer, camera = self._state, self._pointer, self._camera
        if pointer.wheel:
            camera.zoom_about(pointer.at, pointer.wheel, whole / 4, max(whole * 40, 20))
        if pointer.pressed:
            self._editor.is_in_world = True
        if self._editor.is_on_level and self._level.act(pointer):
            return
        found = self._under(pointer.at) if pointer.pressed or pointer.clicked else 0
        if pointer.pressed and found and self._can_carry(found):
            self._carried = found
        if found and (pointer.clicked or self._carried):
            state.select(found)
        if self._carried:
            if pointer.dropped and Box(0, 0, *camera.size).holds(pointer.at):
                state.send(Move(self._carried, self._rounded(pointer.at)))
            self._carried *= pointer.held
        elif pointer.moved != (0, 0):
            camera.pan(pointer.moved)
            self._follows = False
        if pointer.menu:
            self._open_menu(self._under(pointer.at), self._rounded(pointer.at))

    def _can_carry(self, id: int) -> bool:
        """Whether a drag moves this entity.

        Only its middle counts, and never an obstacle's, so that a pan may start in a large body.
        """
        state, frame = self._state, self._state.frame
        if state.status.playing or state.session.cannot("move") or self._editor.is_on_level:
            return False
        centre = self._camera.to_view(tuple(frame.columns["position"][frame.row(id)].tolist()))
        archetype = frame.archetype_of(id)
        is_obstacle = archetype is not None and archetype.kind == OBSTACLE
        return not is_obstacle and math.dist(centre, self._pointer.at) < self._px(16)

    def _rounded(self, point: Point) -> Point:
        x, y = self._camera.from_view(point)
        return round(x, 1), round(y, 1)

    def _open_menu(self, found: int, place: Point) -> None:
        state, choices = self._state, list[Choice | str]()
        refusal = state.session.cannot("spawn")
        if found:
            remove = functools.partial(state.send, Remove(found))
            choices += [Choice(f"Remove {state.frame.label(found)}", remove, refusal=refusal), ""]
        for archetype in state.frame.scene.archetypes[: 1 if refusal else 24]:
            spawn = functools.partial(state.send, Spawn(archetype.name, place))
            label = "Spawn" if refusal else f"Spawn {archetype.name} here"
            choices.append(Choice(label, spawn, refusal=refusal))
        self._dialogs.menu(choices)

    def _overlays(self) -> dict[tuple[str, str], str]:
        """Draws the overlays, and returns the legend of the selected agent's."""
        state, key = self._state, {}
        scene = state.frame.scene
        always = {overlay.label for overlay in scene.overlays if overlay.always}
        strokes = list(drawing.overlay_strokes(scene, state.frame, state.agent))
        held = set()
        if not state.is_gone and (around := state.session.focus(state.agent)):
            held = {ring.label for ring in around.rings if ring.holds}
            strokes += focus.strokes(scene, around)
            self._scores(around.candidates)
            self._captions(world_marks.captions(around))
        for colour, ends, label in strokes:
            weight = 2.5 if label in held else 1.6 if label in always else 1
            self._picture.strokes(ends, theme.parse(colour), weight, OVERLAYS)
            if label and label not in always and len(ends):
                key[label, colour] = "—"
        ghosts = state.session.ghosts()
        if paths := [path[::2] for path in ghosts.values() if len(path)]:
            self._picture.strokes(np.concatenate(paths), theme.faded(_GHOST, 0.35), 1, OVERLAYS)
            if state.agent in ghosts:
                self._picture.dashes(ghosts[state.agent], _GHOST)
            key["former future", "#cdd7ff"] = "┄"
        return key

    def _captions(self, captions: Iterable[Caption]) -> None:
        size, lines = self._px(theme.SMALL), Counter[Point]()
        for position, text, colour in captions:
            x, y = self._camera.to_view(position)
            at = (x + self._px(10), y + self._px(8) + size * lines[position])
            lines[position] += 1
            if Box(0, 0, *self._canvas.size).holds(at):
                words = theme.shortened(text, size, self._canvas.size[0] - at[0])
                self._canvas.back.text(at, words, theme.parse(colour), size)

    def _scores(self, candidates: Sequence[Candidate]) -> None:
        size = self._px(theme.SMALL)
        for (x, y), half, outcome, score in candidates:
            left, middle = self._camera.to_view((x + half, y - half))
            if Box(0, 0, *self._canvas.size).holds((left, middle)):
                colour = theme.parse(COLOURS[outcome])
                self._canvas.back.text((left, middle - size / 2), score, colour, size)

    def _legend(self, entries: Mapping[tuple[str, str], str], at_foot: bool) -> None:
        px, (width, height) = self._px, self._canvas.size
        size, pitch, layer = px(theme.SMALL), px(16), self._canvas.back
        x, lines = 0.0, [list[tuple[float, str, theme.Colour]]()]
        for (label, colour), glyph in entries.items():
            words = theme.shortened(f"{glyph} {label}", size, width - px(24))
            # Room for two more digits keeps the entries from jumping as the counts change.
            room = theme.width(words.rstrip("0123456789,") + "00" if at_foot else words, size)
            room = max(room, theme.width(words, size))
            if x and x + room > width - px(20):
                lines.append([])
                x = 0
            lines[-1].append((x, words, theme.parse(colour)))
            x += room + px(10)
        lines = lines[: max(1, int(height / 4 / pitch))]
        band = self._bands[at_foot] = max(self._bands[at_foot], len(lines) * pitch + px(6))
        layer.box(Box(0, (height - band) * at_foot, width, band), _BAND)
        top = height - len(lines) * pitch - px(3) if at_foot else px(3)
        for number, line in enumerate(lines):
            for x, words, shade in line:
                end = layer.text((px(9) + x, top + number * pitch), words[:2], shade, size)
                layer.text((end, top + number * pitch), words[2:], theme.DIM, size)

    def _ring(self, row: int, colour: theme.Colour) -> tuple[Point, float]:
        columns = self._state.frame.columns
        x, y = columns["position"][row].tolist()
        centre = self._camera.to_view((x, y))
        radius = float(columns["radius"][row]) * self._camera.zoom * 1.4 + self._px(6)
        self._canvas.back.circle(centre, radius, edge=colour, thickness=1.5)
        return centre, radius

    def _tag(self, centre: Point, radius: float, words: str, colour: theme.Colour) -> None:
        px, (width, height) = self._px, self._canvas.size
        if Box(0, 0, width, height).holds(centre):
            words = theme.shortened(words, px(theme.SMALL), width - px(16))
            room = theme.width(words, px(theme.SMALL)) + px(10)
            x = min(max(centre[0] - room / 2, 0), width - room)
            sides = (centre[1] + radius + px(6), centre[1] - radius - px(24))
            places = [Box(x, y, room, px(18)) for y in sides[::-1] if px(50) < y < height - px(40)]
            y = min(places, key=self._hides).y if places else sides[centre[1] > height / 2]
            self._canvas.front.box(
                Box(x, y, room, px(18)), theme.faded(_SHADE, 0.72), theme.faded(colour, 0.5), 4
            )
            self._canvas.front.text((x + px(5), y + px(2)), words, colour, px(theme.SMALL))

    def _hides(self, box: Box) -> bool:
        positions, box = self._state.frame.columns["position"], box.grown(self._px(6))
        if len(positions) > MOST_OUTLINES:
            return True
        low, high = self._camera.from_view(box[:2]), self._camera.from_view((box.right, box.bottom))
        return bool(((positions > low) & (positions < high)).all(axis=1).any())

    def _describe(self, id: int) -> str:
        frame = self._state.frame
        branch = frame.branch_of(id)
        return frame.label(id) + (f" · {branch}" if branch else "")

    def _mark_selected(self, row: int) -> None:
        if row >= 0 and self._state.frame.columns["present"][row]:
            centre, radius = self._ring(row, theme.WHITE)
            self._tag(centre, radius, self._state.label, theme.TEXT)
            if self._carried and self._pointer.dragging:
                self._canvas.back.line([centre, self._pointer.at], theme.ACCENT)
                self._canvas.back.circle(self._pointer.at, radius, edge=theme.ACCENT, thickness=2)

    def _mark_pointed_at(self) -> None:
        pointer = self._pointer
        is_idle = pointer.pointing and not (pointer.dragging or self._editor.is_on_level)
        found = self._under(pointer.at) if is_idle else 0
        if found not in (0, self._state.agent):
            centre, radius = self._ring(self._state.frame.row(found), theme.FAINT)
            self._tag(centre, radius, self._describe(found), theme.DIM)
