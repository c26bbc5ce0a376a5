"""A simulation as a Target: followed through its watchers, and edited through its entities."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from py_trees.common import Status

from bt_ai.capture.frame_capture import failure_of
from bt_ai.capture.simulations import RunCapture, frame_of
from bt_ai.capture.target import EditableAgent, Forcible, OnTick, Target, Values
from bt_ai.errors import UsageError
from bt_ai.frames.frame import Frame, SceneInfo
from bt_ai.language.diagnostics import suggest
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.runtime.forcing import GuardField
from bt_ai.simulation.entity import Entity
from bt_ai.simulation.population import Population
from bt_ai.simulation.reloading import swap
from bt_ai.simulation.run import Run


class SimulationTarget(Target):
    """The Target through which a simulation is captured and edited, whoever steps it."""

    run: Run
    capture: RunCapture

    def __init__(
        self, run: Run, scene: SceneInfo | None = None, reload: Callable[[], object] | None = None
    ) -> None:
        self.run, self.capture, self._reload = run, RunCapture(run, scene), reload
        self._on_tick: OnTick | None = None
        self._forced: set[tuple[int, str, GuardField | None]] = set()
        self._piloted: set[int] = set()
        self._is_released = False

    def follow(self, on_tick: OnTick) -> None:
        self._on_tick = on_tick
        if self._stepped not in self.run.watchers and not self._is_released:
            self.run.watchers.append(self._stepped)
            self.keep_drawings()

    def keep_drawings(self) -> None:
        self.run.drawings = self.run.drawings or {}

    def release(self) -> None:
        self._is_released = True
        if not (self._forced or self._piloted):  # undoing those must wait for the game's thread
            self._unhook()

    def _unhook(self) -> None:
        with suppress(ValueError):  # the other thread was first
            self.run.watchers.remove(self._stepped)
        if not self.run.watchers:
            self.run.drawings = None

    def _stepped(self, run: Run) -> None:
        if self._on_tick is not None and not self._is_released:
            self._on_tick()
        if self._is_released:
            self._unhook()
            self._undo()

    def _undo(self) -> None:
        for id, path, guard in list(self._forced):
            nodes = self.agent(id).nodes if self.run.entity(id).alive else ()
            for node in (node for node in nodes if node.path == path):
                self._force(id, Forcible(node, guard), None)
        for entity in map(self.run.entity, list(self._piloted)):
            if entity.alive:
                self.pilot(entity, False)

    def frame(self, edits: Sequence[str] = ()) -> Frame:
        errors = self.run.errors
        failure = failure_of(min(errors, key=lambda error: error.entity)) if errors else None
        return self.capture.frame(edits=edits, failure=failure)

    def outline(self) -> Frame:
        return frame_of(self.run, self.capture.scene)

    def reload(self) -> None:
        if self._reload is None:
            raise UsageError("this simulation has no files to read again")
        self._reload()

    def swap(self, spec: ScenarioSpec) -> None:
        swap(self.run, spec)

    def living(self, id: int) -> Entity:
        entity = self.run.entity(id)
        if not entity.alive:
            raise UsageError(f"there is no entity {id} at tick {self.run.world.tick}")
        return entity

    def agent(self, id: int) -> EditableAgent:
        entity = self.living(id)
        population = self.run.groups.get(self.run.archetype_of(entity))
        return EditableAgent(
            f"{entity.variant} {id}",
            Values(entity.blackboard, population.spec.blackboard if population else {}),
            population.spec.nodes if population else (),
            partial(self._force, id),
        )

    def _force(self, id: int, what: Forcible, status: Status | None) -> None:
        engine = self._population(self.run.archetype_of(self.run.entity(id))).engine
        node, guard = what
        if guard is None:
            engine.force(id, node.index, (lambda: status) if status else None)
        else:
            holds = status is Status.SUCCESS
            engine.force_guard(id, node.index, guard, (lambda: holds) if status else None)
        (self._forced.add if status else self._forced.discard)((id, node.path, guard))

    def pilot(self, entity: Entity, is_piloted: bool) -> None:
        entity.piloted, entity.keys = is_piloted, 0
        (self._piloted.add if is_piloted else self._piloted.discard)(entity.id)

    def shared(self) -> list[Values]:
        return [Values(self.run.world.shared, self.run.spec.shared)]

    def params(self, archetype: str, name: str) -> list[Values]:
        own = self._population(archetype)
        others = self.run.groups.values() if name in own.params else ()
        heirs = [other for other in others if inherits(other, own, name)]
        return [Values(each.params, each.archetype.params) for each in (own, *heirs)]

    def entity(self, id: int, kind: str) -> Entity:
        return self.run.entity(id, kind)

    def _population(self, name: str) -> Population:
        if name not in self.run.groups:
            raise UsageError(f"'{name}' has no tree. {suggest(name, self.run.groups)}")
        return self.run.groups[name]


def inherits(variant: Population, base: Population, name: str) -> bool:
    """Whether a variant has its value of a param from the line in the base's own file."""
    place = base.spec.declared[f"params.{name}"]
    return (
        variant is not base
        and place.file == base.spec.at.file
        and variant.spec.declared.get(f"params.{name}") == place
        and variant.archetype.params[name] == base.archetype.params[name]
    )
