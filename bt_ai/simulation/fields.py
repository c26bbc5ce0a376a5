"""Another entity's fields, as in `target.hp`: its param or key, or else one of its columns."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

import numpy as np

from bt_ai.crowd.blackboards import Blackboards
from bt_ai.crowd.values import column_values, numbers, packed, spread, written
from bt_ai.language.diagnostics import suggest
from bt_ai.language.scenario.references import ENTITY_FIELDS
from bt_ai.runtime.values import CONTAINERS
from bt_ai.world.geometry import Array, length
from bt_ai.world.kernels import ValueBatch
from bt_ai.world.rows import Template

if TYPE_CHECKING:
    from bt_ai.simulation.entity import Entity
    from bt_ai.simulation.run import Run


Reader = Callable[["Entity", int], Any]
"""Gives one field of an entity, whose row it also takes."""


def field_of(run: Run, entity: Entity, name: str) -> Any:
    """None for nobody. While trees tick it is looked up once, however many agents ask."""
    thinkers, known = run.isolation.thinking, run.isolation.fields
    if known and (value := known.get((entity.id, name), known)) is not known:
        return value
    value = None
    if entity:
        key = run.world.table.arrays["breed"].item(entity._row), name
        if key not in run.field_readers:
            run.field_readers[key] = _reader(run, run.world.templates[key[0]], name, type(entity))
        value = run.field_readers[key](entity, entity._row)
    if thinkers is not None and thinkers.thinker.id and type(value) not in CONTAINERS:
        known[entity.id, name] = value
    return value


def _reader(run: Run, template: Template, name: str, handle: type[Entity]) -> Reader:
    if name in template.params:
        return lambda entity, row: template.params[name]
    column = run.world.table.columns.get(name)
    if not (column or name in ENTITY_FIELDS) or name in _keys(run, template.name):
        return lambda entity, row: _key_of(run, template, entity, name)
    if column is None or hasattr(handle, name):
        return lambda entity, row: getattr(entity, name)
    # Going straight to the column spares the failed search of the class that `getattr` makes.
    return lambda entity, row: entity._column(column, row)


def _key_of(run: Run, template: Template, entity: Entity, name: str) -> Any:
    board = run.isolation.blackboard(template.name, entity.id, entity._live_blackboard)
    if name not in board:
        known = [*template.params, *board, *ENTITY_FIELDS, *run.world.table.columns]
        fix = suggest(name, known, "If only some kinds have it, test .kind first.")
        raise LookupError(f"{entity.kind} {entity.id} has no '{name}'. {fix}".strip())
    return board[name]


def fields_of(run: Run, ids: Array, name: str, as_numbers: bool) -> ValueBatch | None:
    """None if some entity lacks it. With `as_numbers`, a number of nobody is NaN."""
    world = run.world
    rows = world.rows_of(ids)
    if len(ids) > 2 * len(world):  # a query's pairs name the same entities many times
        is_asked = np.zeros(len(world) + 1, bool)
        is_asked[rows] = True  # the last stands for nobody
        found = _of_entities(run, np.append(world.id, 0)[is_asked], name, as_numbers)
        return found and found.take((is_asked.cumsum() - 1).take(rows))
    return _of_entities(run, ids, name, as_numbers)


def _of_entities(run: Run, ids: Array, name: str, as_numbers: bool) -> ValueBatch | None:
    world = run.world
    rows = world.rows_of(ids)
    in_play = (rows >= 0) & world["present"].take(rows)
    numbers_of = np.where(in_play, world["breed"].take(rows), -1)
    parts = []
    for number in np.bincount(numbers_of + 1)[1:].nonzero()[0].tolist():
        places = (numbers_of == number).nonzero()[0]
        part = _of_archetype(run, number, ids.take(places), rows.take(places), name)
        if part is None or len(places) == len(ids):
            return part
        parts.append((places, part))
    if not parts:
        return ValueBatch("same", np.nan if as_numbers else None)
    if (as_numbers or in_play.all()) and all(numbers(part) is not None for _, part in parts):
        first = spread(parts[0][1], 1).take(np.zeros(len(ids), np.int64))
        whole = first if in_play.all() else ValueBatch("number", np.full(len(ids), np.nan))
    else:
        whole = spread(ValueBatch("same", None), len(ids))
    for places, part in parts:
        whole = written(whole, places, part, run.entity)
    return whole


def _keys(run: Run, archetype: str) -> Collection[str]:
    spec = run.spec.archetypes[archetype]
    return spec.agent.blackboard if spec.agent else spec.blackboard


def _of_archetype(run: Run, number: int, ids: Array, rows: Array, name: str) -> ValueBatch | None:
    world, template = run.world, run.world.templates[number]
    population = run.groups.get(template.name)
    if name in template.params:
        return ValueBatch("same", template.params[name])
    is_key = name in _keys(run, template.name)
    if is_key and population is not None:
        boards = run.isolation.copies.get(template.name) or population.copy_blackboards({name})
        assert isinstance(boards, Blackboards), "only the crowd engine asks for arrays"
        return boards.read(name, (world["breed"] == number).cumsum().take(rows) - 1)
    if not is_key and name == "speed":
        return ValueBatch("number", length(world.velocity.take(rows, axis=0)))
    if not is_key and name in world.table.columns and name not in ENTITY_FIELDS:
        return column_values(world, run.isolation.column(name), name, rows)
    distinct, places = np.unique(ids, return_inverse=True)
    try:
        return packed([field_of(run, run.entity(id), name) for id in distinct.tolist()]).take(
            places
        )
    except LookupError:  # asked again for each agent, so that only those who met it fail
        return None
