"""Agents with trees in a shared 2D world."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, MutableMapping
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bt_ai.errors import UsageError
from bt_ai.events import Event
from bt_ai.language.diagnostics import suggest
from bt_ai.language.scenario.checks import warn_of_packs
from bt_ai.language.scenario.reader import load_scenario, load_scenario_text
from bt_ai.language.scenario.spec import ScenarioSpec, SpawnItem
from bt_ai.language.yaml.literals import plain_name
from bt_ai.level.layout import XY
from bt_ai.level.scatter import fault_in_placing
from bt_ai.plain import Convert
from bt_ai.runtime.brain import load_options
from bt_ai.runtime.snapshots import spec_for
from bt_ai.simulation import saving
from bt_ai.simulation.assignment import column_value
from bt_ai.simulation.digest import digest
from bt_ai.simulation.entity import Entity
from bt_ai.simulation.reloading import swap
from bt_ai.simulation.run import Run


class Simulation:
    """A scenario's agents and their 2D world, stepped one tick at a time.

    Made by `Simulation.load` or `Simulation.loads`.
    """

    def __init__(self, read: Callable[[], ScenarioSpec], seed: int, engine: str) -> None:
        self._read = read
        self._run = Run(read(), seed, engine)
        warn_of_packs(self._run.spec)

    def __reduce__(self) -> Any:
        raise TypeError("a Simulation cannot be pickled or copied. Use snapshot() and restore().")

    @classmethod
    def load(
        cls,
        scenario: str | Path,
        *,
        seed: int = 0,
        engine: str = "py_trees",
        set: Mapping[str, Any] | None = None,
        leaves: Iterable[Any] = (),
        allow_python: bool = True,
        setup: Mapping[str, Any] | None = None,
    ) -> Simulation:
        """Load a bundled scenario by name, or a file. Raises LoadError.

        The keys of `set` are KIND.PARAM, KIND.count, KIND.BODY_FIELD, rules.NAME, shared.KEY,
        world.size and world.edges. `leaves`, `allow_python` and `setup` are as for `bt_ai.load`.
        """
        options, settings = load_options(leaves, allow_python, setup), dict(set or {})
        return cls(lambda: load_scenario(scenario, options, settings), seed, engine)

    @classmethod
    def loads(
        cls,
        text: str,
        *,
        seed: int = 0,
        engine: str = "py_trees",
        set: Mapping[str, Any] | None = None,
        leaves: Iterable[Any] = (),
        name: str = "<string>",
        allow_python: bool = True,
        setup: Mapping[str, Any] | None = None,
    ) -> Simulation:
        """As `load`, from text. Messages call it `name`, and its agents lie beside that."""
        options, settings = load_options(leaves, allow_python, setup), dict(set or {})
        return cls(lambda: load_scenario_text(text, name, options, settings), seed, engine)

    def step(self, ticks: int = 1) -> None:
        """Go on by this many ticks, or until the game is over. Raises TickError."""
        for _ in range(ticks):
            if self._run.world.over:
                return
            self._run.step()

    @property
    def tick(self) -> int:
        return self._run.world.tick

    @property
    def time(self) -> float:
        return self._run.world.time

    @property
    def over(self) -> bool:
        return bool(self._run.world.over)

    @property
    def metrics(self) -> dict[str, Any]:
        """The packs' measures, a count of each event, and the shared keys that hold numbers."""
        return self._run.metrics()

    @property
    def events(self) -> list[Event]:
        """The latest events, oldest first."""
        return self._run.world.log.events()

    @property
    def shared(self) -> MutableMapping[str, Any]:
        return self._run.world.shared

    @property
    def rate(self) -> float:
        """Ticks a second."""
        return self._run.world.rate

    @property
    def size(self) -> XY:
        """The world's width and height."""
        width, height = self._run.world.size.tolist()
        return width, height

    @property
    def walls(self) -> list[tuple[XY, XY]]:
        """Each wall as its two ends."""
        return _as_lines(self._run.world.walls)

    @property
    def places(self) -> Mapping[str, XY]:
        """The scenario's named points, with its level's."""
        return MappingProxyType(self._run.spec.places)

    def lines(self, label: str) -> list[tuple[XY, XY]]:
        """The lines that the debugger would now draw under a label, such as "shot"."""
        world, packs = self._run.world, self._run.spec.packs
        known = {o.label: o.source for p in packs for o in p.overlays if o.type == "segments"}
        if label not in known:
            fix = suggest(label, known) or "Its packs draw none."
            raise UsageError(f"this scenario draws no '{label}'. {fix}")
        for pack in packs:
            if (draw := pack.drawings.get(known[label])) and len(world):
                return _as_lines(draw(world, np.arange(len(world))))
        return _as_lines(world.state.get(known[label], ()))

    def entities(self, kind: str | None = None) -> list[Entity]:
        """All of a kind or a variant, or all there are, in order of id. Some may be offstage."""
        run = self._run
        ids = run.world.id if kind is None else run.world.id[run.world.members(self._known(kind))]
        return [run.entity(id) for id in ids.tolist()]

    def entity(self, id: int) -> Entity:
        found = self._run.entity(id)
        if not found.alive:
            raise UsageError(f"there is no entity {id} at tick {self.tick}")
        return found

    def spawn(
        self, kind: str, at: Any = None, heading: float | None = None, **values: Any
    ) -> Entity:
        """Add an entity at once, at a random place unless told. `values` are its attributes."""
        run = self._run
        run.between_steps("spawn")
        archetypes = run.spec.archetypes
        name = kind = kind if kind in archetypes else self._known(kind)
        if name not in archetypes:
            name = next(n for n in archetypes if archetypes[n].kind == kind)
        columns = run.world.table.columns
        for key in values.keys() - columns.keys():
            raise UsageError(f"entities have no '{key}'. {suggest(key, columns)}")
        for key, value in values.items():  # so that a refusal leaves nobody behind
            column_value(columns, key, value)
        points = () if at is None else (column_value(columns, "position", at),)
        level = run.spec.level
        if (
            points
            and level
            and (problem := fault_in_placing(level, SpawnItem(name, run.spec.at, 1, points)))
        ):
            raise UsageError(f"'{kind}' would start {problem}")
        heading = None if heading is None else column_value(columns, "heading", heading)
        body = {k: column_value(columns, k, v) for k, v in values.items() if columns[k].body}
        (id,) = run.place(
            SpawnItem(name, run.spec.at, 1, points, heading=heading, body=body)
        ).tolist()
        for key, value in values.items():
            setattr(run.entity(id), key, value)
        return run.entity(id)

    def remove(self, entity: Entity | int) -> None:
        """Take an entity out at once, interrupting whatever it is running."""
        self._run.remove([entity.id if isinstance(entity, Entity) else entity])

    def reload(self) -> None:
        """Read the files again and go on with them. On a LoadError nothing changes."""
        swap(self._run, self._read())

    def digest(self) -> str:
        """A hash of entities, blackboards and active nodes, the same on both engines."""
        return digest(self._run)

    def snapshot(self, *, encode: Convert | None = None) -> dict[str, Any]:
        """Plain data that survives JSON. `encode` makes such data of your own objects."""
        data: dict[str, Any] = saving.listed(
            saving.checkpoint(self._run, events=True, encode=encode)
        )
        return data

    def restore(self, data: Any, *, decode: Convert | None = None, strict: bool = True) -> None:
        """Go back to a snapshot. With `strict=False`, one of edited trees gives what fits.

        Otherwise one taken with an earlier release's bundled files goes on with those files.
        """
        run = self._run
        run.between_steps("restore")
        if strict and (spec := spec_for(data, "simulation", run.spec, self._read)):
            # Tried on a spare run first, so that a refused snapshot changes nothing.
            saving.restore(Run(spec, run.world.seed, run.engine), data, decode=decode)
            swap(run, spec)
        saving.restore(run, data, strict=strict, decode=decode)

    def _known(self, kind: str) -> str:
        kinds, kind = self._run.spec.kinds(), plain_name(str(kind))
        if kind not in kinds:
            raise UsageError(f"this scenario has no '{kind}'. {suggest(str(kind), kinds)}")
        return kind


def _as_lines(segments: ArrayLike) -> list[tuple[XY, XY]]:
    """From rows that end in x1, y1, x2, y2."""
    return [((x1, y1), (x2, y2)) for *_, x1, y1, x2, y2 in np.asarray(segments).tolist()]


def run_of(simulation: Simulation) -> Run:
    """For bt-ai's own tools; not part of the public API."""
    return simulation._run


def read_again(simulation: Simulation) -> ScenarioSpec:
    """Its files as they are now. For bt-ai's own tools."""
    return simulation._read()
