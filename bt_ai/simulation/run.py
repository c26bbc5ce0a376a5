"""A running scenario, and its step: sense, think, act. `Simulation` is its public face."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bt_ai.crowd.engine import CrowdEngine
from bt_ai.declarations.pack import Phase
from bt_ai.errors import Error, TickError, UsageError, raise_first
from bt_ai.language.diagnostics import suggest
from bt_ai.language.scenario.endings import END_SENSES
from bt_ai.language.scenario.spec import ScenarioSpec, SpawnItem
from bt_ai.language.yaml.literals import as_declared
from bt_ai.runtime.additions import Additions, Store
from bt_ai.runtime.environment import TIME_TOLERANCE, Clock, Environment
from bt_ai.runtime.pen import Marks, Pen
from bt_ai.runtime.scalar import ScalarCompiler
from bt_ai.simulation import (
    counting,
    fields,
    origins,
    placement,
    slots,
    spawning,
    thinking,
    turnover,
)
from bt_ai.simulation.engine import Engine
from bt_ai.simulation.entity import Entity, Handles
from bt_ai.simulation.isolation import TickIsolation
from bt_ai.simulation.mail import Mail
from bt_ai.simulation.passive_blackboards import PassiveBlackboards
from bt_ai.simulation.population import Population
from bt_ai.simulation.py_trees_engine import PyTreesEngine
from bt_ai.simulation.senses import Senses
from bt_ai.world import motion
from bt_ai.world.engine_world import EngineWorld
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch

ENGINES = ("py_trees", "crowd")


class Run:
    """A scenario being played: its world, its populations, and what waits for the next tick."""

    def __init__(self, spec: ScenarioSpec, seed: int, engine: str) -> None:
        if engine not in ENGINES:
            raise UsageError(f"there is no engine '{engine}'. {suggest(engine, ENGINES)}")
        self.engine = engine
        self.world = world = EngineWorld(spec.size, spec.edges, spec.rate, int(seed))
        self.clock = Clock(world.seed)
        self.clock.dt = world.dt
        self.groups: dict[str, Population] = {}
        self.version = 0
        """Changes whenever rows do."""
        self.watchers: list[Callable[[Run], None]] = []
        """Called after each step."""
        self.errors: list[TickError] = []
        """Those of the last step."""
        self.departed: dict[int, str] = {}
        """The kinds of the latest to be removed, for naming them."""
        self.shared = world.shared
        self.isolation = TickIsolation(world)
        self.handles = Handles(self)
        self._writes: dict[str, tuple[int, Any]] = {}
        self.mail, self.additions = Mail(self), Additions()
        self.drawings: dict[int, tuple[int, Marks]] | None = None
        """While anyone watches: by id, the tick in which each agent last drew, and what."""
        self.given_keys: dict[int, Mapping[str, Any]] = {}
        """By id, the starting values that spawn items gave, for those who later start afresh."""
        self._is_stepping = False
        self.passive = PassiveBlackboards(world, lambda: self.spec.archetypes)
        self.origins = origins.at_start(spec)
        placement.set_level(world, spec)
        world.rules.update(copy.deepcopy(dict(spec.rules)))
        self.adopt(spec)
        for spawn in spec.spawns:
            self.place(spawn)
        self._systems("start")
        self.settle()
        raise_first(self._prepare())

    def step(self) -> None:
        """One tick. If a leaf raises, the tick is finished for all others before the error is."""
        self.between_steps("step")
        world = self.world
        world.tick += 1
        self.clock.tick, self.clock.time = world.tick, world.time
        self._is_stepping = True
        try:
            self.mail.begin_step()
            errors = self._prepare()
            errors += thinking.think_and_order(self)
            errors += self._write()
            self._systems("steering")
            motion.move(world)
            world.changed()
            for phase in ("motion", "contacts", "rules"):
                self._systems(phase)
            world.remove((world["expires"] <= world.time + TIME_TOLERANCE).nonzero()[0])
            errors += self.settle()
            self._check_end()
        finally:
            self._is_stepping = False
            self.isolation.forget()
        self.errors = errors
        for watcher in tuple(self.watchers):  # another thread may add one
            watcher(self)
        raise_first(errors)

    def _prepare(self) -> list[TickError]:
        thinking.update_sleep(self)
        self._systems("prepare")
        errors = self.settle()
        self._systems("sensing")
        return errors

    def _write(self) -> list[TickError]:
        """Makes the shared writes that have waited, and then the additions."""
        world = self.world
        if self._writes:
            world.shared.update({key: value for key, (_, value) in self._writes.items()})
            self._writes.clear()
        errors = self.additions.apply(self._store_of, world.tick) if self.additions.amounts else []
        self.mail.report()
        world.changed()
        return errors

    def _store_of(self, id: int | None) -> tuple[str, Store] | None:
        if id is None:
            return "the shared blackboard", self.world.shared
        entity = self.entity(id)
        return (f"{entity.kind} {id}", entity.blackboard) if entity.alive else None

    def finish_hooks(self) -> list[TickError]:
        """Carries out what hooks and handlers have done outside a think."""
        self.mail.post()
        errors = [error for each in self.groups.values() for error in each.carry_out_late()]
        return errors + self._write()

    def _systems(self, phase: Phase) -> None:
        for system in self._phases.get(phase, ()):
            try:
                system(self.world)
            except UsageError as error:
                raise UsageError(f"{self.spec.at.file}: {error}") from None
            except Error:
                raise
            except Exception as error:
                tick, problem = self.world.tick, f"{type(error).__name__}: {error}"
                message = f"the system '{system.__name__}' failed on tick {tick}: {problem}"
                raise TickError(f"{self.spec.at.file}: {message}", tick=tick) from error
            self.world.changed()

    def _check_end(self) -> None:
        world, after = self.world, self.spec.end_after
        if after is not None and world.tick >= after:
            world.over = True
        try:
            if self._end_when is not None and self._end_when(self.environment()):
                world.over = True
        except (TypeError, ValueError, LookupError) as error:
            at = self.spec.end_when and self.spec.end_when.at
            raise TickError(f"{at}: 'when' failed on tick {world.tick}: {error}") from error

    def environment(self) -> Environment:
        """For expressions about the whole world, whose senses (END_SENSES) get the run."""
        return Environment(self.clock, {}, self.shared, self)

    def compiler(self) -> ScalarCompiler:
        """For expressions that are evaluated in `environment`."""
        return ScalarCompiler(END_SENSES, Senses(self, END_SENSES, self.environment()))

    def settle(self) -> list[TickError]:
        """Carry out the world's spawns and removals, and tell the engines."""
        world = self.world
        may_exit = self.has_exits and (world.withdrawals or not world.is_settled)
        errors = turnover.last_acts(self) if world.outbox or may_exit else []
        errors += spawning.place_requested(self) if world.spawn_requests else []
        errors += spawning.withdraw(self) if world.withdrawals else []
        if world.is_settled:
            return errors
        return errors + turnover.remove_and_add(self)

    def reindex(self) -> None:
        world = self.world
        world.reindex()
        self.version += 1
        self.field_readers: dict[tuple[int, str], fields.Reader] = {}
        """By archetype number and name."""
        for population in self.groups.values():
            population.member_rows = (world["breed"] == population.number).nonzero()[0]
            population.members = world.id[population.member_rows]
        self.in_play = [each for each in self.groups.values() if len(each.members)]
        """The populations that have members."""

    def place(self, spawn: SpawnItem) -> Array:
        ids = placement.place(
            self.world, spawn, self.spec.archetypes[spawn.archetype], self.spec.level
        )
        self.given_keys |= dict.fromkeys(ids.tolist() if spawn.blackboard else (), spawn.blackboard)
        raise_first(self.settle())
        return ids

    def remove(self, ids: Any) -> None:
        self.between_steps("remove")
        rows = self.world.rows_of(np.asarray(ids, np.int64))
        self.world.remove(rows[rows >= 0])
        raise_first(self.settle())

    def entity(self, id: int, kind: str = "entity") -> Entity:
        """`kind` is what to call it if it was removed long ago."""
        found: Entity | None = self.handles.get(id)
        return self.handles.make(id, kind) if found is None else found

    def archetype_of(self, entity: Entity) -> str:
        """Its key in `groups` and `spec.archetypes`: its variant, or a name such as `guard#2`."""
        if self._has_split_variants and entity.alive:
            return str(self.world.templates[self.world["breed"][entity.row]].name)
        return entity.variant

    def pen_of(self, id: int) -> Pen:
        if self.drawings is None:
            return Pen()
        tick = self.world.tick + (not self._is_stepping)
        if self.drawings.get(id, (-1,))[0] != tick:
            self.drawings[id] = (tick, [])
        return Pen((self.drawings[id][1],))

    def share(self, id: int, key: str, value: Any) -> None:
        if key not in self._writes or id <= self._writes[key][0]:
            self._writes[key] = (id, value)

    def fields_of(self, ids: Array, name: str, as_numbers: bool) -> ValueBatch | None:
        return fields.fields_of(self, ids, name, as_numbers)

    def count(self, kind: str, within: float, of: Any, branch: str) -> int:
        return len(counting.matching(self, kind, within, of, branch))

    def matching(self, kind: str, within: float, of: Any, branch: str) -> Array:
        """The rows that a scenario's `count` counts."""
        return counting.matching(self, kind, within, of, branch)

    def metric(self, name: str) -> Any:
        measure = self._measures.get(name)
        name = name if measure else as_declared(name, self.world.metrics)
        return _python(measure(self.world) if measure else self.world.metrics.get(name, 0))

    def metrics(self) -> dict[str, Any]:
        names, shared = sorted({*self.world.metrics, *self._measures}), self.world.shared.items()
        numbers = {f"shared.{key}": value for key, value in shared if type(value) in (int, float)}
        return {name: self.metric(name) for name in names} | numbers

    def between_steps(self, action: str) -> None:
        if self._is_stepping:
            raise UsageError(
                f"a leaf cannot {action}: the world is read-only. Give an order instead"
            )

    def make_engine(self, population: Population) -> Engine:
        if self.engine == "crowd":
            return CrowdEngine(population)
        return PyTreesEngine(population)

    def number_of(self, archetype: str) -> int:
        names = [template.name for template in self.world.templates]
        return names.index(archetype) if archetype in names else len(names)

    def declare(self, spec: ScenarioSpec) -> None:
        """Adds the columns and the shared keys that its trees will look for."""
        self.slot_names = slots.slot_names(spec.agents())
        columns = [column for pack in spec.packs for column in pack.columns]
        self.world.table.declare([*columns, *slots.slot_columns(self.slot_names)])
        for key, value in spec.shared.items():
            self.world.shared.setdefault(key, copy.deepcopy(value))

    def adopt(self, spec: ScenarioSpec) -> None:
        """Takes a scenario's packs and archetypes. Populations that it has must be up to date."""
        self.declare(spec)
        self.spec, world = spec, self.world
        self._has_split_variants = any(each.item > 1 for each in spec.archetypes.values())
        self.kinds = frozenset(spec.kinds())
        self._phases: dict[str, list[Callable[[EngineWorld], None]]] = {}
        for phase, system in (each for pack in spec.packs for each in pack.systems):
            self._phases.setdefault(phase, []).append(system)
        groups = {name: group for pack in spec.packs for name, group in pack.groups.items()}
        world.groups = {name: group for name, group in groups.items() if name not in spec.kinds()}
        self.isolation.adopt(spec.agents())
        self._measures = {name: f for pack in spec.packs for name, f in pack.metrics.items()}
        self._end_when = self.compiler().test(spec.end_when) if spec.end_when else None
        for name, archetype in spec.archetypes.items():
            number = self.number_of(name)
            if archetype.agent is not None and name not in self.groups:
                self.groups[name] = Population(self, archetype, archetype.agent, number)
            params = self.groups[name].params if archetype.agent else {}
            world.templates[number : number + 1] = [placement.template_of(archetype, params)]
        self.has_exits = any(each.program.acts_when_stopped for each in self.groups.values())
        self.reindex()


def _python(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
