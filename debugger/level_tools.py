"""The tools that edit a level: what a click or a drag in the world does. Needs no window."""

from __future__ import annotations

import functools
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from bt_ai.authoring.editing import level_edits, new_files, tiles
from bt_ai.authoring.editing.fields import FormField, Heading, Removal, Row, writer
from bt_ai.authoring.editing.level_edits import Handle, Point
from bt_ai.authoring.editing.syntax import EditRefused, Route
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.authoring.file_kinds import kind_of
from bt_ai.files import YAML_SUFFIXES
from bt_ai.language.scenario.keys import EDGES, OBSTACLE_KEYS, SCENARIO_KEYS, SPAWN_KEYS, WORLD_KEYS

from .editor import Editor

TOOLS = {
    "Move": "Drag a square to move it. Click one to choose it; Delete removes it.",
    "Tiles": "Drag to paint solid tiles. Start on a solid one to erase.",
    "Wall": "Drag from one end to the other.",
    "Obstacle": "Drag from the centre to the rim.",
    "Path": "Click each point in turn. Esc ends the path.",
    "Place": "Click to name a point.",
    "Spawn": "Click to put one down.",
}
_SHOWN_OF_SPAWN = {
    "count": "1",
    "at": "at random",
    "body": "{FIELD: VALUE}",
    "params": "{NAME: VALUE}",
    "blackboard": "{KEY: VALUE}",
    "look": "{colour: NAME}",
    "heading": "at random",
    "spread": "0",
    "ring": "0",
    "area": "[x1, y1, x2, y2]",
    "think_every": "1",
    "sleep": "{beyond: D, from: KIND}",
}
"""With what an empty field shows: its default, or the form of its value."""
_MADE_AT_THE_START = ("spawn", "obstacles", "map")
_GRID, _USUAL_RADIUS = 5, 30


class LevelTools:
    """The level editor's tools, with the active tool and the selected thing in the level."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.tool = "Move"
        self.spawning = ""
        """An agent file, or a kind."""
        self.item: Route = ()
        self._handle: tuple[Route, int] | None = None

    @property
    def document(self) -> YamlText:
        project = self._editor.project
        if not project.has_loaded:
            raise EditRefused("The files do not load. Press E to mend them as text.")
        if project.scene.is_agent:
            raise EditRefused("This agent has no scenario yet. New scenario makes one.")
        return project.document(project.spec.at.file)

    def plan(self) -> tiles.TileRows:
        project = self._editor.project
        return tiles.TileRows(
            self.document, project.spec.size, lambda file: project.state(file).text
        )

    def _own_plan(self) -> tiles.TileRows | None:
        """None if the scenario has no map, or one that is left to another editor."""
        try:
            return self.plan() if self.document.get(("map",)) else None
        except EditRefused:
            return None

    def handles(self) -> Sequence[Handle]:
        return _handles(self.document.text)

    @property
    def chosen(self) -> Handle | None:
        return next((h for h in self.handles() if (h.numbers, h.offset) == self._handle), None)

    def choose(self, handle: Handle | None, item: Route = ()) -> None:
        self.item = handle.item if handle else item
        self._handle = (handle.numbers, handle.offset) if handle else None

    def take(self, tool: str) -> None:
        self.tool = tool
        if tool != "Path" or self.item[:1] != ("paths",):
            self.choose(None)

    def handle_near(self, point: Point, reach: float) -> Handle | None:
        found = min(self.handles(), key=lambda each: math.dist(each.point, point), default=None)
        return found if found and math.dist(found.point, point) <= reach else None

    def snapped(self, point: Point) -> Point:
        """The nearest point of the grid, which on a plan is a quarter of a tile."""
        plan = self._own_plan()
        step = plan.tile / 4 if plan else _GRID
        return round(point[0] / step) * step, round(point[1] / step) * step

    def stroke(self, points: Sequence[Point]) -> dict[tiles.Cell, str]:
        """The tiles that a drag paints. It goes round marks of the legend."""
        plan, dense = self.plan(), list(points[:1])
        for (x, y), (to_x, to_y) in itertools.pairwise(points):
            steps = min(math.ceil(math.dist((x, y), (to_x, to_y)) / plan.tile * 4), 4000) or 1
            dense += [
                (x + (to_x - x) * n / steps, y + (to_y - y) * n / steps)
                for n in range(1, steps + 1)
            ]
        cells = [cell for cell in map(plan.cell_at, dense) if cell]
        mark = tiles.FLOOR if cells and plan.mark(cells[0]) == tiles.SOLID else tiles.SOLID
        return {cell: mark for cell in cells if plan.mark(cell) in (tiles.FLOOR, tiles.SOLID)}

    def grab(self, point: Point, reach: float) -> bool:
        """Chooses what is there, and tells whether a drag would move it."""
        self.choose(self.handle_near(point, reach))
        return self.chosen is not None or self._marked(point) is not None

    def _marked(self, point: Point) -> tiles.Cell | None:
        """The tile there, if something of the legend stands on it."""
        if self.document.get(("map", "legend")) is None or (plan := self._own_plan()) is None:
            return None
        cell = plan.cell_at(point)
        return cell if cell and plan.mark(cell) not in (tiles.FLOOR, tiles.SOLID) else None

    def use(self, points: Sequence[Point]) -> None:
        """Uses the active tool. A click has one point, and a drag all that it passed."""
        document, start, end = self.document, self.snapped(points[0]), self.snapped(points[-1])
        if self.tool == "Tiles":
            self._editor.commit(
                "painted tiles", self.plan().painted(self.stroke(points)), restarts=True
            )
        elif self.tool == "Move" and len(points) > 1:
            self._move(points[0], points[-1])
        elif self.tool == "Wall" and start != end:
            self._add("a wall", "walls", [*start, *end])
        elif self.tool == "Obstacle":
            radius = round(math.dist(start, end)) or _USUAL_RADIUS
            self._add("an obstacle", "obstacles", {"at": start, "radius": radius})
        elif self.tool == "Spawn":
            self._spawn(end)
        elif self.tool == "Path" and (last := self.chosen) and last.sort == "path":
            self.commit("added a point", level_edits.extend_path(document, last, end), last.item)
            self.choose(next(h for h in self.handles() if (h.item, h.point) == (last.item, end)))
        elif self.tool in ("Path", "Place"):
            section, value = ("paths", [end]) if self.tool == "Path" else ("places", end)
            new, item = level_edits.add_named(document, section, value)
            self.commit(f"added {item[1]}", new, item)
            self.choose(next(handle for handle in self.handles() if handle.item == item))

    def _move(self, start: Point, end: Point) -> None:
        if handle := self.chosen:
            moved = level_edits.move(self.document, handle, self.snapped(end))
            self.commit(f"moved the {handle.sort}", moved, handle.item)
        elif (cell := self._marked(start)) and (to := (plan := self.plan()).cell_at(end)) != cell:
            if to is None or plan.mark(to) != tiles.FLOOR:
                raise EditRefused("A mark can move only to an empty tile of floor.")
            texts = plan.painted({cell: tiles.FLOOR, to: plan.mark(cell)})
            self._editor.commit(f"moved {plan.mark(cell)}", texts, restarts=True)

    def _add(self, what: str, section: str, item: object) -> None:
        self.commit(f"added {what}", level_edits.add_item(self.document, section, item), (section,))
        last = self.document.items((section,))[-1]
        self.choose(next(handle for handle in self.handles() if handle.item == last))

    def _spawn(self, point: Point) -> None:
        if not self.spawning:
            raise EditRefused("Pick what to spawn first, or make a new agent.")
        is_agent = self.spawning.lower().endswith(YAML_SUFFIXES)
        item = {"agent" if is_agent else "kind": self.spawning, "at": point}
        self._add(self.spawning, "spawn", item)
        state = self._editor.state
        if is_agent and len(agents := state.frame.agents()):
            places = state.frame.columns["position"]
            state.select(
                min(agents.tolist(), key=lambda id: math.dist(places[state.frame.row(id)], point))
            )

    def delete(self) -> None:
        if (handle := self.chosen) is None:
            raise EditRefused("Click a square in the world first.")
        self.commit(
            f"removed the {handle.sort}", level_edits.remove(self.document, handle), handle.item
        )
        self.choose(None)

    def commit(self, words: str, new: YamlText, item: Route) -> None:
        restarts = bool(item) and item[0] in _MADE_AT_THE_START
        self._editor.commit(words, {new.file: new.text}, restarts=restarts)

    def rename(self, name: str) -> None:
        """Renames the chosen place or path, and every mention of it."""
        project, (section, old) = self._editor.project, self.item
        if not name.isidentifier():
            raise EditRefused("a name is one word, such as east_door")
        files = [file for file in project.spec.sources if file.lower().endswith(YAML_SUFFIXES)]
        texts = {file: project.state(file).text for file in files}
        texts[self.document.file] = self.document.rename(self.item, name).text
        mention = re.compile(rf"\b{section}\.{re.escape(str(old))}\b")
        texts = {file: mention.sub(f"{section}.{name}", text) for file, text in texts.items()}
        self._editor.commit(f"renamed {old} to {name}", texts)
        self.choose(None, (section, name))

    def spawnable(self) -> list[str]:
        """The agents and kinds that the scenario spawns, and the agent files beside it."""
        document = self.document
        keys = [(*item, key) for item in document.items(("spawn",)) for key in ("agent", "kind")]
        own = [value.text for value in map(document.get, keys) if value]
        files = sorted(Path(document.file).parent.iterdir())
        beside = [file for file in files if file.suffix.lower() in YAML_SUFFIXES]
        return list(dict.fromkeys([*own, *(f.name for f in beside if kind_of(f) == "agent")]))

    def new_agent(self, name: str) -> None:
        project = self._editor.project
        file = Path(project.own(self.document.file)).parent / _with_suffix(name, ".yaml")
        new_files.start_file(file, is_scenario=False)
        self.take("Spawn")
        self.spawning = _with_suffix(name, ".yaml")
        self._editor.state.say(f"Made {file}. Click in the world to put one down.")

    def new_scenario(self, name: str) -> Path:
        """Starts a scenario file. An agent that is being edited alone is spawned in it."""
        project = self._editor.state.project
        alone = Path(project.scene.name) if project and project.scene.is_agent else None
        file = (alone.parent if alone else Path()) / _with_suffix(name, ".scenario.yaml")
        new_files.start_file(file, is_scenario=True, spawning=alone)
        return file

    def rows(self) -> Iterator[Row]:
        """The fields of the chosen thing, or else of the world."""
        document, item = self.document, self.item

        def field(route: Route, doc: str, *choices: str, hint: str = "") -> FormField:
            write = writer(document, route, "spawn" if route[0] != "spawn" else None)
            return FormField(
                str(route[-1]), document.written(route), write, "value", hint, doc, choices
            )

        if not item or document.get(item) is None:
            yield Heading("WORLD")
            if document.get(("map",)):
                yield field(("map", "tile"), SCENARIO_KEYS["map"].doc)
            else:
                yield field(("world", "size"), WORLD_KEYS["size"].doc)
            yield field(("world", "edges"), WORLD_KEYS["edges"].doc, *EDGES)
            yield from level_edits.game_rows(document)
            return
        section = str(item[0])
        label = level_edits.spawn_label(document, item) if section == "spawn" else item[-1]
        title = f"{section.removesuffix('s')} {label if isinstance(label, str) else ''}"
        yield Heading("CHOSEN")
        yield Removal(title, functools.partial(level_edits.remove_item, document, item))
        if section == "spawn":
            for key, hint in _SHOWN_OF_SPAWN.items():
                yield field((*item, key), SPAWN_KEYS[key].doc, hint=hint)
        elif section == "obstacles":
            yield from (field((*item, name), key.doc) for name, key in OBSTACLE_KEYS.items())
        else:
            yield FormField("at", document.written(item), writer(document, item), "value")


def _with_suffix(name: str, suffix: str) -> str:
    if not name.strip():
        raise EditRefused("Type a name.")
    return name if name.lower().endswith(YAML_SUFFIXES) else name + suffix


@functools.lru_cache(4)
def _handles(text: str) -> tuple[Handle, ...]:
    return tuple(level_edits.handles(YamlText(text)))
