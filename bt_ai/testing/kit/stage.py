"""A small world under test, and the entities in it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any

from bt_ai.events import Event
from bt_ai.language.scenario.spec import OBSTACLE, ScenarioSpec
from bt_ai.plain import Convert
from bt_ai.simulation.entity import Entity
from bt_ai.simulation.run import Run
from bt_ai.simulation.simulation import Simulation, run_of
from bt_ai.testing.kit.assertions import AgentRecords, Assertions, Runnable
from bt_ai.testing.kit.check_reader import check_heard, set_keys
from bt_ai.testing.kit.harness import Harness, TrackedAgent
from bt_ai.testing.kit.stage_harness import StageHarness
from bt_ai.world.geometry import direction


class Actor(Entity, Assertions, AgentRecords):
    """An Entity with stubs and assertions. Those that run, run the whole stage."""

    _harness: StageHarness

    def __init__(self, harness: StageHarness, run: Run, entity: Entity) -> None:
        super().__init__(run, entity.id, entity.kind, entity.variant)
        object.__setattr__(self, "_harness", harness)
        object.__setattr__(self, "_agent", harness.agent(entity))

    @property
    def events(self) -> list[Event]:
        """The latest events about it, oldest first."""
        return [event for event in self._run.world.log.events() if event.entity == self.id]

    def send(self, name: str, value: Any = None, sender: Entity | None = None) -> None:
        """Put a message into its inbox for the next tick. Raises unless its tree listens for it."""
        check_heard([self._own.spec], name)
        super().send(name, value, sender)

    def stub(self, name: str, results: Any) -> None:
        """For this agent alone, a leaf, a sense or a node gives this result, or a list in turn."""
        self._harness.stub(name, results, self._own)


class Stage(Runnable, Simulation):
    """A Simulation with stubs and assertions, whose entities are Actors. Made by `bt.stage`."""

    _harness: StageHarness

    def __init__(
        self,
        read: Callable[[Harness], ScenarioSpec],
        stubs: Mapping[str, Any],
        seed: int,
        engine: str,
        empty: bool,
        unwritten: Collection[str] = (),
    ) -> None:
        harness = self._harness = StageHarness(self)
        self._agent: TrackedAgent | None = None
        self._actors: dict[int, Actor] = {}
        ready = [
            harness.stubs.load_with_unwritten(
                lambda: read(harness), [*stubs, *unwritten], lambda spec: spec
            )
        ]
        nodes = harness.stub_leaves(ready[0].agents(), stubs)
        if harness.is_stale:
            ready.clear()
        super().__init__(lambda: ready.pop() if ready else read(harness), seed, engine)
        run = run_of(self)
        if empty:  # a pack's rules may have brought some on
            run.remove([e.id for e in super().entities() if e.kind != OBSTACLE])
        harness.begin()
        for name in nodes:
            self.stub(name, stubs[name])

    def spawn(
        self,
        kind: str,
        at: Any = None,
        heading: float | None = None,
        *,
        speed: float | None = None,
        blackboard: Mapping[str, Any] | None = None,
        **values: Any,
    ) -> Actor:
        """Add an entity at once. `values` are its attributes; the seed decides the rest."""
        actor = self._actor(super().spawn(kind, at, heading, **values))
        if speed is not None:
            actor.velocity = direction(actor.heading) * speed
        set_keys(actor.blackboard, blackboard or {}, kind)
        return actor

    def entities(self, kind: str | None = None) -> list[Actor]:  # type: ignore[override]
        return [self._actor(entity) for entity in super().entities(kind)]

    def entity(self, id: int) -> Actor:
        return self._actor(super().entity(id))

    def stub(self, name: str, results: Any) -> None:
        """For all agents, a leaf, a sense or a node gives this result, or a list's in turn."""
        self._harness.stub(name, results, None)

    def restore(self, data: Any, *, decode: Convert | None = None, strict: bool = True) -> None:
        super().restore(data, decode=decode, strict=strict)
        self._harness.rewind()

    def _first_of(self, which: int | str) -> list[Actor]:
        """By id or kind, if there is one."""
        found = super().entities(which) if isinstance(which, str) else [run_of(self).entity(which)]
        return [self._actor(entity) for entity in found[:1] if entity.alive]

    def _actor(self, entity: Entity) -> Actor:
        if entity.id not in self._actors:
            self._actors[entity.id] = Actor(self._harness, run_of(self), entity)
        return self._actors[entity.id]
