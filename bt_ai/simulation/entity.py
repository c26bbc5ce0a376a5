"""A handle on one entity of a simulation. A user's leaf gets it as `agent`."""

from __future__ import annotations

import math
from collections.abc import Mapping, MutableMapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from py_trees.common import Status

from bt_ai.declarations.columns import Column
from bt_ai.declarations.types import EntityRef
from bt_ai.declarations.vector import Vector
from bt_ai.errors import UsageError
from bt_ai.language.agent.spec import branch_indices
from bt_ai.runtime.context import Context
from bt_ai.runtime.messages import Message, checked_name
from bt_ai.runtime.values import GuardedMapping, owned, owned_in_world
from bt_ai.runtime.why import why_named
from bt_ai.simulation import direct, fields
from bt_ai.simulation.assignment import column_value
from bt_ai.simulation.isolation import OtherBlackboard
from bt_ai.world.geometry import direction
from bt_ai.world.motion import keep_inside

if TYPE_CHECKING:
    from bt_ai.simulation.population import Population
    from bt_ai.simulation.run import Run


class Entity(EntityRef):
    """A handle on one entity of a simulation.

    Each column is an attribute, such as `position`, `velocity`, `heading` and `radius`.

    They can be assigned between steps. Once removed it is false, and equal to None.
    """

    __slots__ = ("__weakref__", "_row", "_run", "_version", "variant")
    _run: Run
    _row: int
    _version: int
    variant: str
    """The name of its agent file. That is its kind too, unless the file extends another."""

    def __init__(self, run: Run, id: int, kind: str, variant: str) -> None:
        own = {"id": id, "kind": kind, "variant": variant, "_run": run, "_row": -1, "_version": -1}
        for name, value in own.items():
            object.__setattr__(self, name, value)

    @property
    def alive(self) -> bool:
        return (self._row if self._version == self._run.version else self._find()) >= 0

    @property
    def row(self) -> int:
        """Its place in the world's columns, until entities are next removed."""
        row = self._row if self._version == self._run.version else self._find()
        if row < 0:
            raise UsageError(f"{self.kind} {self.id} has been removed")
        return row

    def _find(self) -> int:
        object.__setattr__(self, "_row", int(self._run.world.rows_of(self.id)))
        object.__setattr__(self, "_version", self._run.version)
        return self._row

    def __bool__(self) -> bool:
        run = self._run
        row = self._row if self._version == run.version else self._find()
        return row >= 0 and run.world.table.arrays["present"].item(row)

    def _place(self) -> tuple[float, float] | None:
        """Its position, or None if it is false."""
        run = self._run
        row = self._row if self._version == run.version else self._find()
        arrays = run.world.table.arrays
        if row < 0 or not arrays["present"].item(row):
            return None
        position = arrays["position"]
        return position.item(row, 0), position.item(row, 1)

    def __eq__(self, other: object) -> bool:
        return not self if other is None else super().__eq__(other)

    def __hash__(self) -> int:
        return self.id

    def __deepcopy__(self, memo: Any) -> Entity:
        return self

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._run.world.table.columns]

    def __getattr__(self, name: str) -> Any:
        column = None if name.startswith("_") else self._run.world.table.columns.get(name)
        if column is None and name == "draw":  # no property, since a pack's column wins the name
            return self._run.pen_of(self.id)
        if column is None:
            raise AttributeError(f"an entity has no '{name}'", name=name, obj=self)
        return self._column(column, self.row)

    def _column(self, column: Column, row: int) -> Any:
        array = self._run.isolation.column(column.name)
        if array.ndim == 2:
            x, y = array[row].tolist()
            return None if math.isnan(x) else Vector(x, y)
        value = array.item(row)
        if column.word:
            return self._run.world.word_of(value)
        if column.entity:
            return self._run.handles[value] if value else None
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        world = self._run.world
        self._run.between_steps(f"assign '{name}'")
        value = column_value(world.table.columns, name, value)
        if name == "heading":
            value %= 360
            world.velocity[self.row] = direction(value) * self.speed
        world[name][self.row] = world.stored(name, value)
        if name == "position":
            keep_inside(world)
        world.changed()

    @property
    def position(self) -> Vector:
        """Spelt out, as the column that is read most: `__getattr__` is several times slower."""
        run = self._run
        row = self._row if self._version == run.version and self._row >= 0 else self.row
        return tuple.__new__(Vector, run.world.table.arrays["position"][row].tolist())

    @position.setter
    def position(self, value: Any) -> None:
        self.__setattr__("position", value)

    @property
    def speed(self) -> float:
        x, y = self.velocity
        return math.sqrt(x * x + y * y)

    @property
    def blackboard(self) -> MutableMapping[str, Any]:
        """Another's leaf reads it as it was before this tick, and its writes wait for the end."""
        isolation = self._run.isolation
        thinkers = isolation.thinking
        if thinkers is not None and thinkers.thinker.id == self.id:
            return thinkers.thinker.blackboard
        if not isolation.asker:
            return self._live_blackboard
        return OtherBlackboard(isolation, self, self._run.archetype_of(self), self._live_blackboard)

    @property
    def _live_blackboard(self) -> MutableMapping[str, Any]:
        population = self._run.groups.get(self._run.archetype_of(self))
        if population is None:
            return self._run.passive.of(self.id) if self.alive else {}
        return population.engine.blackboard(self.id) if self.row >= 0 else {}

    @property
    def params(self) -> Mapping[str, Any]:
        """Shared by all of its spawn item, so a leaf gets its own copy of a list."""
        params = self._population.params
        if self._run.isolation.asker:
            return GuardedMapping(params, lambda key, value: owned(value))
        return MappingProxyType(params)

    @property
    def shared(self) -> Mapping[str, Any]:
        shared, isolation = self._run.world.shared, self._run.isolation
        return (
            GuardedMapping(shared, isolation.lend_shared)
            if isolation.asker
            else MappingProxyType(shared)
        )

    @property
    def time(self) -> float:
        return self._run.clock.time

    @property
    def dt(self) -> float:
        return self._run.clock.dt * self._population.archetype.think_every

    @property
    def active(self) -> list[str]:
        """The names of the nodes left RUNNING, in tree order. Another's leaf sees last tick's."""
        population = self._run.groups.get(self._run.archetype_of(self))
        if population is None or not self.alive:
            return []
        isolation, running = self._run.isolation, None
        if isolation.asker != self.id and population.archetype.name in isolation.running:
            running = isolation.running[population.archetype.name](self.id)
        if running is None:
            running = population.engine.running(self.id)
        return [population.spec.nodes[index].name for index in running]

    @property
    def branch(self) -> str | None:
        """The name of the branch that ran or succeeded when it last thought."""
        place = self._run.isolation.column("branch")[self._row] if self.alive else -1
        if place < 0:
            return None
        nodes = self._population.spec.nodes
        return nodes[branch_indices(nodes)[place]].name

    def _field(self, name: str) -> Any:
        return fields.field_of(self._run, self, name)

    def why(self, node: str | None = None) -> str:
        """Why a node ran, failed or was not reached when it last thought; or each branch."""
        if not self or self.asleep or (self.piloted and not self._population.archetype.reads_keys):
            state = "removed" if not self.alive else "offstage" if not self else "asleep"
            state = "driven by the keyboard" if state == "asleep" and self.piloted else state
            return f"{node or 'the tree'} was not ticked: {self.kind} {self.id} is {state}"
        return why_named(self._population.spec.nodes, self._population.engine.trace(self.id), node)

    def sense(self, name: str, /, *args: Any, **named: Any) -> Any:
        """The value of a sense for this agent, as in `agent.sense("nearest", "wolf")`."""
        return direct.sense(self._population, self.id, name, args, named)

    def order(self, name: str, /, *args: Any, **named: Any) -> Status:
        """From a leaf: give a pack's order for this tick. Returns what that leaf would return."""
        return direct.order(self._population, self._thinking("order"), name, args, named)

    def send(self, name: str, value: Any = None, sender: Entity | None = None) -> None:
        """Put a message into this agent's inbox, for its next tick."""
        if sender is not None and not isinstance(sender, Entity):
            raise UsageError(f"a message's sender is an entity or None, and cannot be {sender!r}")
        position = sender.position if sender is not None and sender.alive else None
        message = Message(checked_name(name), owned_in_world(value), sender, position)
        self._run.mail.put(self.row, message)

    def emit(self, name: str, /, **data: Any) -> None:
        context = self._thinking("emit")
        self._population.emit(context, context.node, name, data)

    def random(self) -> float:
        """From a leaf: a number in [0, 1) that is the same whenever the run is repeated."""
        return self._thinking("random").random()

    @property
    def _population(self) -> Population:
        if self.variant not in self._run.groups:
            raise UsageError(f"{self.kind} {self.id} has no tree")
        return self._run.groups[self._run.archetype_of(self)]

    def _thinking(self, method: str) -> Context:
        if self._population.thinker.id != self.id:
            raise UsageError(f"{method}() is for this agent's own leaves, while they are ticked")
        return self._population.thinker


class Handles(dict[int, Any]):
    """A run's Entity for each id, made when it is first asked for. For 0 it gives None."""

    def __init__(self, run: Run) -> None:
        self._run = run

    def __missing__(self, id: int) -> Entity | None:
        return self.make(id, "entity") if id else self.setdefault(id, None)

    def make(self, id: int, kind: str) -> Entity:
        """`kind` is what to call it if it was removed long ago. The removed are not kept."""
        run, row = self._run, self._run.world.rows_of(id)
        if row < 0:
            kind = run.departed.get(id, kind)
            return Entity(run, id, kind, kind)
        template = run.world.templates[run.world["breed"][row]]
        entity = self[id] = Entity(run, id, template.kind, template.variant)
        return entity
