"""A run's whole state: as a checkpoint, and as a snapshot of plain data.

A checkpoint is a snapshot whose long lists are still numpy arrays. `restore` takes either.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bt_ai.crowd.messages import Messages
from bt_ai.errors import SnapshotError
from bt_ai.language.scenario.keys import EDGES
from bt_ai.language.yaml.literals import plain_name
from bt_ai.plain import Convert, for_display, from_plain, plain_values
from bt_ai.runtime import snapshots
from bt_ai.runtime.state import (
    TreeState,
    adapt,
    check_fit,
    file_params,
    following_params,
    inbox_from_plain,
    inbox_to_plain,
    nodes_from_plain,
    nodes_to_plain,
    restored_params,
)
from bt_ai.simulation import saved_settings
from bt_ai.simulation.entity import Entity
from bt_ai.simulation.population import Population
from bt_ai.simulation.run import Run
from bt_ai.world.event_log import Batch, EventLog
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import objects
from bt_ai.world.table import filled

_ADVICE = " Pass encode= to snapshot."


def checkpoint(run: Run, *, events: bool = False, encode: Convert | None = None) -> dict[str, Any]:
    run.between_steps("take a snapshot")
    world = run.world
    return snapshots.envelope("simulation", run.spec.sources) | {
        "scenario": run.spec.name,
        "seed": world.seed,
        "tick": world.tick,
        "rate": world.rate,
        "over": bool(world.over),
        "next_id": world.next_id,
        "size": world.size.tolist(),
        "edges": world.edges,
        "walls": world.walls.copy(),
        "breeds": [template.name for template in world.templates],
        "columns": {name: _column(array) for name, array in world.table.arrays.items()},
        "state": {key: _state(key, value) for key, value in world.state.items()},
        "rules": plain_values(world.rules),
        "shared": plain_values(world.shared, encode, _ADVICE),
        "metrics": plain_values(world.metrics, exact=False),
        "agents": {name: _agents(population, encode) for name, population in run.groups.items()},
        "settings": saved_settings.save(run),
        "origins": {origin: list(ids) for origin, ids in run.origins.items()},
        "passive": [
            [id, plain_values(keys, encode, _ADVICE)] for id, keys in run.passive.all().items()
        ],
        "given": _given_keys(run, encode),
        "mail": _mail(run, encode),
        "events": [
            [event.tick, event.name, event.entity, for_display(dict(event.data))]
            for event in (world.log.events() if events else ())
        ],
    }


def listed(data: Any) -> Any:
    """A checkpoint as plain data. Numbers that JSON lacks become "inf", "-inf" and "nan"."""
    if isinstance(data, dict):
        return {key: listed(value) for key, value in data.items()}
    if not isinstance(data, np.ndarray):
        return data
    if data.dtype.kind != "f" or np.isfinite(data).all():
        return data.tolist()
    mixed = data.astype(object)
    mixed[~np.isfinite(data)] = [repr(odd) for odd in data[~np.isfinite(data)].tolist()]
    return mixed.tolist()


def _column(array: Array) -> Any:
    bits = array.view(np.uint8 if array.dtype == bool else np.int64)
    if len(array) > 1 and (bits == bits[0]).all():
        return {"all": array[:1].copy()}
    return array.copy()


def _given_keys(run: Run, encode: Convert | None) -> list[Any]:
    """Each spawn item's values once, after the ids that got them."""
    items: dict[int, list[Any]] = {}
    for entity, keys in run.given_keys.items():
        if id(keys) not in items:
            items[id(keys)] = [[], plain_values(keys, encode, _ADVICE)]
        items[id(keys)][0].append(entity)
    return list(items.values())


def _state(key: str, value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"dtype": value.dtype.name, "shape": list(value.shape), "items": value.flatten()}
    return plain_values({key: value})[key]


def _agents(population: Population, encode: Convert | None) -> dict[str, Any]:
    state = population.engine.save()

    def plain(value: Any) -> Any:
        return plain_values({"message": value}, encode, _ADVICE)["message"]

    return {
        "tree": dict(population.program.outline),
        "params": plain_values(population.params, encode, _ADVICE),
        "file_params": file_params(population.archetype.params, population.archetype.set_over),
        "nodes": nodes_to_plain(state.nodes, np.array),
        "blackboards": _stores(state.blackboards, encode),
        "locals": _stores(state.locals, encode),
        "inboxes": [[id, inbox_to_plain(inbox, plain)] for id, inbox in state.inboxes.items()],
    }


def _stores(columns: dict[str, Any], encode: Convert | None) -> dict[str, Any]:
    return {
        key: _typed(values.copy())
        if isinstance(values, np.ndarray)
        else plain_values({key: values}, encode, _ADVICE)[key]
        for key, values in columns.items()
    }


def _mail(run: Run, encode: Convert | None) -> dict[str, Any]:
    table = run.mail.table
    values = plain_values({"message": table.value.tolist()}, encode, _ADVICE)["message"]
    return vars(table) | {"name": table.name.tolist(), "value": values}


def _read_mail(saved: dict[str, Any] | None, read: Callable[[Any], Any]) -> Messages:
    if saved is None:
        return Messages.empty()
    table = Messages(
        np.array(saved["receiver"], np.int64).ravel(),
        objects([str(name) for name in saved["name"]]).data,
        objects(list(read(saved["value"]))).data,
        np.array(saved["sender"], np.int64).ravel(),
        np.array(saved["position"], float).reshape(-1, 2),
        np.array(saved["times"], float).reshape(-1, 4),
    )
    if len({len(column) for column in vars(table).values()}) > 1:
        raise ValueError("its messages are incomplete")
    return table


def _typed(values: Any) -> Any:
    """Tells a float array, whose "inf" is a number, from a list, whose "inf" is text."""
    is_floats = isinstance(values, np.ndarray) and values.dtype.kind == "f"
    return {"floats": values} if is_floats else values


def restore(run: Run, data: Any, *, strict: bool = True, decode: Convert | None = None) -> None:
    """Changes nothing unless all of it can be read."""
    run.between_steps("restore")
    with snapshots.reading(data, "simulation"):
        apply = _read(run, data, strict, decode)
    apply()


def _read(
    run: Run, data: dict[str, Any], strict: bool, decode: Convert | None
) -> Callable[[], None]:
    world = run.world
    if (strict and data["scenario"] != run.spec.name) or data["rate"] != world.rate:
        raise SnapshotError(
            f"the snapshot is of '{data['scenario']}' at {data['rate']} ticks a second, not of "
            f"'{run.spec.name}' at {world.rate}. Load that scenario, and restore into it."
        )
    data = data | {  # 0.1 kept a kind's full-width letters
        "breeds": [plain_name(name) for name in data["breeds"]],
        "agents": {plain_name(name): saved for name, saved in data["agents"].items()},
    }
    columns = _read_columns(run, data)
    next_id, seed, tick = int(data["next_id"]), int(data["seed"]), int(data["tick"])
    size = np.array(data["size"], float).reshape(2)
    walls = np.array(data["walls"], float).reshape(-1, 4)
    if not 0 <= tick < 2**53 or not columns["id"].max(initial=0) < next_id < 2**53:
        raise ValueError("its counters are out of range")
    if str(data["edges"]) not in EDGES or not ((size > 0) & (size < np.inf)).all():
        raise ValueError("its world has no proper size or edges")
    kinds = [template.kind for template in world.templates]
    departed: dict[int, str] = {}

    def entity(id: int, kind: str) -> Any:
        row = columns["id"].searchsorted(np.int64(id))
        is_there = row < len(columns["id"]) and columns["id"][row] == id
        archetype = columns["breed"][row] if is_there else -1
        names = (kinds[archetype], world.templates[archetype].variant) if is_there else (kind, kind)
        if not is_there:
            departed[id] = kind
        return Entity(run, id, *names)

    def values(part: Mapping[str, Any]) -> dict[str, Any]:
        return {str(key): from_plain(value, entity, decode) for key, value in part.items()}

    trees, params = {}, {}
    for name, population in run.groups.items():
        ids = columns["id"][columns["breed"] == population.number]
        saved = data["agents"].get(name, {"tree": {}, "params": {}, "nodes": {}, "blackboards": {}})
        if strict and name in data["agents"]:
            check_fit(saved["tree"], population.spec.nodes, name)
        trees[name] = _read_tree(population, saved, ids, entity, decode)
        params[name] = restored_params(
            values(saved["params"]),
            following_params(saved),
            {**population.archetype.params, **population.archetype.set_over},
        )
        places = columns["branch"][columns["breed"] == population.number]
        if (places >= len(population.branches())).any():
            columns["branch"][columns["breed"] == population.number] = -1
    state = {str(key): _read_state(value, entity) for key, value in data["state"].items()}
    rules, shared, metrics = (values(data[part]) for part in ("rules", "shared", "metrics"))
    apply_settings = saved_settings.read(run, data.get("settings", {}) if strict else {})
    origins = {str(k): (int(a), int(b)) for k, (a, b) in data.get("origins", run.origins).items()}
    passive = {int(id): values(keys) for id, keys in data.get("passive", ())}
    items = [(ids, values(keys)) for ids, keys in data.get("given", ())]
    given: dict[int, Mapping[str, Any]] = {int(id): keys for ids, keys in items for id in ids}
    mail = _read_mail(data.get("mail"), lambda value: from_plain(value, entity, decode))
    over, edges, log = bool(data["over"]), str(data["edges"]), EventLog()
    if not all(isinstance(value, int | float) for value in metrics.values()):
        raise ValueError("a metric is not a number")
    for when, name, id, details in data["events"]:
        log.add(
            Batch(int(when), str(name), np.array([int(id or 0)]), dict(from_plain(details, entity)))
        )

    def apply() -> None:
        for population in run.groups.values():
            population.engine.remove(population.members)
            population.orders.clear()
        world.table.replace(columns)
        world.seed, world.tick, world.over, world.next_id = seed, tick, over, next_id
        run.clock.seed, run.clock.tick, run.clock.time = seed, tick, world.time
        world.size, world.edges, world.walls = size, edges, walls
        world.state, world.metrics, world.log = state, metrics, log
        world.rules.update(rules)
        world.shared.clear()
        world.shared.update(copy.deepcopy(dict(run.spec.shared)) | shared)
        run.mail.table, run.mail.sent = mail, []
        run.handles.clear()
        run.departed, run.origins, run.passive.by_id = departed, origins, passive
        run.given_keys = given
        apply_settings()
        run.reindex()
        for name, population in run.groups.items():
            population.params.update(params[name])
            population.engine.load(trees[name])

    return apply


def _read_columns(run: Run, data: dict[str, Any]) -> dict[str, Array]:
    world, count = run.world, len(data["columns"]["id"])
    columns = {}
    for name, column in world.table.columns.items():
        columns[name] = filled(column, count)
        saved = data["columns"].get(name)
        if isinstance(saved, dict):
            columns[name][...] = np.array(saved["all"], columns[name].dtype)
        elif saved is not None:
            columns[name][...] = np.array(saved, columns[name].dtype).reshape(columns[name].shape)
    if (np.diff(columns["id"], prepend=0) <= 0).any() or (columns["breed"] < 0).any():
        raise ValueError("its ids are not in order")
    if not all(np.isfinite(columns[name]).all() for name in ("position", "velocity", "heading")):
        raise ValueError("something in it is nowhere")
    numbers = {template.name: number for number, template in enumerate(world.templates)}
    for name in {data["breeds"][number] for number in np.unique(columns["breed"]).tolist()}:
        if name not in run.spec.archetypes:
            raise SnapshotError(f"the snapshot holds a '{name}', which this scenario does not have")
    columns["breed"] = np.array([numbers.get(name, -1) for name in data["breeds"]], np.int64)[
        columns["breed"]
    ]
    return columns


def _read_state(saved: Any, entity: Callable[[int, str], Any]) -> Any:
    if not isinstance(saved, dict) or "dtype" not in saved:
        return from_plain(saved, entity)
    if np.dtype(saved["dtype"]).kind not in "biuf":
        raise ValueError("an array does not hold numbers")
    return np.array(saved["items"], saved["dtype"]).reshape(saved["shape"])


def _read_tree(
    population: Population,
    saved: dict[str, Any],
    ids: Array,
    entity: Callable[[int, str], Any],
    decode: Convert | None,
) -> TreeState:
    def read(value: Any) -> Any:
        return from_plain(value, entity, decode)

    def store(columns: dict[str, Any]) -> dict[str, Any]:
        found = {}
        for key, items in columns.items():
            items = np.array(items["floats"], float) if isinstance(items, dict) else items
            found[key] = items.tolist() if isinstance(items, np.ndarray) else read(items)
            if not isinstance(found[key], list) or len(found[key]) != len(ids):
                raise ValueError(f"'{key}' does not have a value for each agent")
        return found

    nodes = nodes_from_plain(
        saved["nodes"], saved["tree"], lambda items, kind: np.array(items, kind).ravel()
    )
    for path, node in nodes.items():
        if not all(np.isin(named, ids).all() for named in node.ids()):
            raise ValueError(f"the state of '{path}' does not fit its agents")
    inboxes = {int(id): inbox_from_plain(inbox, read) for id, inbox in saved.get("inboxes", ())}
    # As a table, which refuses whatever is no message.
    rows = [(id, each.message, each.times) for id, inbox in inboxes.items() for each in inbox]
    if not np.isin(Messages.of(rows).receiver, ids).all():
        raise ValueError("an inbox belongs to nobody")
    states = adapt(nodes, saved["tree"], population.spec.nodes)
    return TreeState(
        ids, states, store(saved["blackboards"]), store(saved.get("locals", {})), inboxes
    )
