"""A running scenario, and its step: sense, think, act. `Simulation` is its public face."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from bt_ai.crowd.engine import CrowdEngine
from bt_ai.declarations.pack import Phase
from bt_ai.errors import Error, TickError, UsageError
from bt_ai.language.diagnostics import suggest
from bt_ai.language.scenario.endings import END_SENSES
from bt_ai.language.scenario.spec import ScenarioSpec, Spawn
from bt_ai.runtime.environment import TIME_TOLERANCE, Clock, Environment
from bt_ai.runtime.scalar import ScalarCompiler
from bt_ai.simulation import fields, origins, placement, slots
from bt_ai.simulation.engine import Engine
from bt_ai.simulation.entity import Entity
from bt_ai.simulation.onlookers import Onlookers
from bt_ai.simulation.passive_blackboards import PassiveBlackboards
from bt_ai.simulation.population import Population
from bt_ai.simulation.py_trees_engine import PyTreesEngine
from bt_ai.simulation.senses import Senses
from bt_ai.world import motion
from bt_ai.world.engine_world import EngineWorld
from bt_ai.world.geometry import Array, length
from bt_ai.world.kernels import ValueBatch

ENGINES = ("py_trees", "crowd")
_KEPT_DEPARTED = 2_000


class Run:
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
        self.onlookers = Onlookers(world)
        self._entities: dict[int, Entity] = {}
        self._writes: dict[str, tuple[int, Any]] = {}
        self._is_stepping = False
        self.passive = PassiveBlackboards(self)
        self.origins = origins.at_start(spec)
        placement.set_level(world, spec)
        world.rules.update(copy.deepcopy(dict(spec.rules)))
        self.adopt(spec)
        for spawn in spec.spawns:
            self.place(spawn)
        self._systems("start")
        self.settle()
        self._raise(self._prepare())

    def step(self) -> None:
        """One tick. If a leaf raises, the tick is finished for all others before the error is."""
        self.between_steps("step")
        world = self.world
        world.tick += 1
        self.clock.tick, self.clock.time = world.tick, world.time
        self._is_stepping = True
        try:
            errors = self._prepare()
            errors += self._think_and_order()
            self._systems("steering")
            motion.move(world)
            world.changed()
            for phase in ("motion", "contacts", "rules"):
                self._systems(phase)
            world.remove(np.flatnonzero(world["expires"] <= world.time + TIME_TOLERANCE))
            errors += self.settle()
            self._check_end()
        finally:
            self._is_stepping = False
            self.onlookers.forget()
        self.errors = errors
        for watcher in tuple(self.watchers):  # another thread may add one
            watcher(self)
        self._raise(errors)

    def _prepare(self) -> list[TickError]:
        world = self.world
        for population in self.groups.values():
            if (sleep := population.archetype.sleep) is not None:
                rows = world.rows_of(population.members)
                wakers = world.positions_of(world.ids_of(world.nearest(rows, sleep.kind)))
                world["asleep"][rows] = ~(length(world.offset(rows, wakers)) <= sleep.beyond)
        self._systems("prepare")
        return self.settle()

    def _think_and_order(self) -> list[TickError]:
        world, errors = self.world, []
        awake = world["present"] & ~world["asleep"] & ~world["piloted"]
        resting = np.zeros(len(world), bool)
        busy = [population for population in self.groups.values() if len(population.members)]
        for population in busy:
            rows = self._rows_of[population.number]
            is_awake = awake[rows]
            if not is_awake.all():
                errors += self._put_to_rest(population, rows[~is_awake])
                rows = rows[is_awake]
            if (every := population.archetype.think_every) > 1:
                resting[rows] = (world.id[rows] + world.tick) % every != 0
                rows = rows[~resting[rows]]
            errors += population.think(rows)
        errors += self.onlookers.after_thinking()
        renewed = (~resting).nonzero()[0] if resting.any() else None
        for column in self._passing:
            world.table.reset(column.name, renewed if column.lasts == "thought" else None)
        wishes: dict[str, list[Any]] = {column.name: [] for column in self._slots}
        for population in busy:
            errors += population.carry_out(wishes)
        for name, wished in wishes.items():
            slots.settle(world, name, wished, resting)
        world.shared.update({key: value for key, (_, value) in self._writes.items()})
        self._writes.clear()
        world.changed()
        return errors

    def _put_to_rest(self, population: Population, rows: Array) -> list[TickError]:
        """Interrupts the trees of those who have just stopped ticking them."""
        stopping = rows[self.world["thinks"][rows]]
        self.world["thinks"][stopping], self.world["branch"][stopping] = False, -1
        return population.engine.stop(self.world.id[stopping]) if len(stopping) else []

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

    def _raise(self, errors: list[TickError]) -> None:
        if errors:
            raise min(errors, key=lambda error: error.entity)

    def settle(self) -> list[TickError]:
        """Carry out the world's spawns and removals, and tell the engines."""
        world, errors = self.world, []
        leaving = world.leaving()
        for population in self.groups.values() if len(leaving) else ():
            if len(ids := world.id[leaving[world["breed"][leaving] == population.number]]):
                errors += population.engine.remove(ids)
        for id, archetype in zip(
            world.id[leaving].tolist(), world["breed"][leaving].tolist(), strict=True
        ):
            self._entities.pop(id, None)
            self.passive.by_id.pop(id, None)
            self.departed[id] = world.templates[archetype].kind
        if len(self.departed) > 2 * _KEPT_DEPARTED:
            self.departed = dict(list(self.departed.items())[-_KEPT_DEPARTED:])
        newest = world.id[-1] if len(world) else 0
        if world.settle():
            motion.keep_inside(world)
            self.reindex()
            for population in self.groups.values():
                if len(population.members) and population.members[-1] > newest:
                    population.engine.add(population.members[population.members > newest])
        return errors

    def reindex(self) -> None:
        world = self.world
        world.reindex()
        self.version += 1
        self._rows_of = {}
        for population in self.groups.values():
            self._rows_of[population.number] = np.flatnonzero(world["breed"] == population.number)
            population.members = world.id[self._rows_of[population.number]]

    def forget_entities(self) -> None:
        self._entities.clear()

    def place(self, spawn: Spawn) -> Array:
        ids = placement.place(
            self.world, spawn, self.spec.archetypes[spawn.archetype], self.spec.level
        )
        self._raise(self.settle())
        for id in ids.tolist() if spawn.blackboard else ():
            self.entity(id).blackboard.update(copy.deepcopy(dict(spawn.blackboard)))
        return ids

    def remove(self, ids: Any) -> None:
        self.between_steps("remove")
        rows = self.world.rows_of(np.asarray(ids, np.int64))
        self.world.remove(rows[rows >= 0])
        self._raise(self.settle())

    def entity(self, id: int, kind: str = "entity") -> Entity:
        """`kind` is what to call it if it was removed long ago."""
        found = self._entities.get(id)
        if found is None:
            row = self.world.rows_of(id)
            if row < 0:
                kind = self.departed.get(id, kind)
                return Entity(self, id, kind, kind)
            template = self.world.templates[self.world["breed"][row]]
            found = self._entities[id] = Entity(self, id, template.kind, template.variant)
        return found

    def archetype_of(self, entity: Entity) -> str:
        """Its key in `groups` and `spec.archetypes`: its variant, or a name such as `guard#2`."""
        if self._has_split_variants and entity.alive:
            return str(self.world.templates[self.world["breed"][entity.row]].name)
        return entity.variant

    def share(self, id: int, key: str, value: Any) -> None:
        if key not in self._writes or id <= self._writes[key][0]:
            self._writes[key] = (id, value)

    def fields_of(self, ids: Array, name: str, as_numbers: bool) -> ValueBatch | None:
        return fields.fields_of(self, ids, name, as_numbers)

    def count(self, kind: str, within: float, of: Any, branch: str) -> int:
        return len(self.matching(kind, within, of, branch))

    def matching(self, kind: str, within: float, of: Any, branch: str) -> Array:
        """The rows that a scenario's `count` counts."""
        world, rows = self.world, self.world.rows(kind)
        if within < np.inf:
            if of is None:
                raise ValueError("count() needs of=(x, y) to go with 'within'")
            rows = rows[length(world.offset(rows, np.array(of))) <= within]
        if not branch:
            return rows
        groups = [
            population
            for population in self.groups.values()
            if kind in (population.spec.kind, population.spec.name)
        ]
        names = [(g, place, name) for g in groups for place, name in enumerate(g.branches())]
        if branch not in (known := [name for _, _, name in names]):
            raise ValueError(f"'{kind}' has no branch '{branch}'. {suggest(branch, known)}")
        archetypes, places = world["breed"][rows], world["branch"][rows]
        matches = [
            (archetypes == g.number) & (places == n) for g, n, name in names if name == branch
        ]
        return rows.compress(np.any(matches, axis=0))

    def metric(self, name: str) -> Any:
        measure = self._measures.get(name)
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

    def adopt(self, spec: ScenarioSpec) -> None:
        self.spec, world = spec, self.world
        self._has_split_variants = any(each.item > 1 for each in spec.archetypes.values())
        self._slots = slots.slot_columns(spec.agents())
        world.table.declare([*(c for pack in spec.packs for c in pack.columns), *self._slots])
        self._passing = [c for c in world.table.columns.values() if c.lasts != "always"]
        self._phases: dict[str, list[Callable[[EngineWorld], None]]] = {}
        for phase, system in (each for pack in spec.packs for each in pack.systems):
            self._phases.setdefault(phase, []).append(system)
        groups = {name: group for pack in spec.packs for name, group in pack.groups.items()}
        world.groups = {name: group for name, group in groups.items() if name not in spec.kinds()}
        self.onlookers.adopt(spec.agents())
        self._measures = {name: f for pack in spec.packs for name, f in pack.metrics.items()}
        self._end_when = self.compiler().test(spec.end_when) if spec.end_when else None
        for key, value in spec.shared.items():
            world.shared.setdefault(key, copy.deepcopy(value))
        for name, archetype in spec.archetypes.items():
            number = self.number_of(name)
            if archetype.agent is not None and name in self.groups:
                self.groups[name].swap(archetype, archetype.agent)
            elif archetype.agent is not None:
                self.groups[name] = Population(self, archetype, archetype.agent, number)
            params = self.groups[name].params if archetype.agent else {}
            world.templates[number : number + 1] = [placement.template_of(archetype, params)]
        self.reindex()


def _python(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
