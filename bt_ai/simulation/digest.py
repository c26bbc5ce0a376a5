"""One hash of a run's state, for telling whether two runs are the same."""

from __future__ import annotations

import hashlib
import json
from typing import Any

import numpy as np

from bt_ai import limits
from bt_ai.plain import for_display
from bt_ai.simulation.run import Run

_SCALARS = frozenset((int, bool, str, type(None)))


def digest(run: Run) -> str:
    """A hash of entities, blackboards and active nodes, in which 1 and 1.0 are the same."""
    world, hashed = run.world, hashlib.blake2b(digest_size=16)

    def add(label: Any, array: Any = ()) -> None:
        hashed.update(json.dumps(label).encode())
        hashed.update(np.ascontiguousarray(array).tobytes())

    add([world.tick, world.next_id, _hashable(sorted(world.shared.items()))])
    for name, array in sorted(world.table.arrays.items()):
        if world.table.columns[name].is_added and not array.any():
            continue
        add(
            name,
            np.where(np.isnan(array), np.nan, array + 0.0) if array.dtype.kind == "f" else array,
        )
    for name, population in sorted(run.groups.items()):
        state = population.engine.save()
        for path, node in sorted(state.nodes.items()):
            if len(node.running):
                add([name, path], np.array(node.running, np.int64))
        for key, values in (*sorted(state.blackboards.items()), *sorted(state.locals.items())):
            items = values.tolist() if isinstance(values, np.ndarray) else values
            add([name, key, [_hashable(value) for value in items]])
        for id, inbox in sorted(state.inboxes.items()):
            add([id, [_hashable([*each.message, *each.times]) for each in inbox]])
    for id, keys in run.passive.all().items():
        add([id, _hashable(sorted(keys.items()))])
    mail = sorted(run.mail.in_order().rows(run.entity), key=lambda row: row[0])
    for receiver, message, times in mail:
        add([receiver, _hashable(list(message)), times[0]])
    return hashed.hexdigest()


def _hashable(value: Any) -> Any:
    return _canonical(value if type(value) in _SCALARS else for_display(value, limits.ENTITIES))


def _canonical(plain: Any) -> Any:
    if type(plain) is int or type(plain) is float:
        return plain + 0.0 if abs(plain) < 1e300 else repr(plain)
    if isinstance(plain, dict):
        return {key: _canonical(value) for key, value in plain.items() if key != "kind"}
    return [_canonical(item) for item in plain] if isinstance(plain, list) else plain
