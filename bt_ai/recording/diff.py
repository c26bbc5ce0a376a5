"""Where two histories first differ in what happened. A difference in params alone is none."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from bt_ai.declarations.types import EntityRef
from bt_ai.errors import Error, UsageError
from bt_ai.frames.explain import why_at
from bt_ai.frames.frame import ArchetypeInfo, Frame, SceneInfo
from bt_ai.frames.stored_records import StoredRecords
from bt_ai.plain import Shown, for_display, show
from bt_ai.recording.history import History
from bt_ai.runtime.trace import OUTCOMES

_BODY = ("position", "heading", "radius", "present", "asleep", "piloted")


class Difference(NamedTuple):
    """The first thing in which two histories differ, with how each side has it."""

    tick: int
    agent: int
    """0 if it is about nobody."""
    who: str
    node: str
    """Where the trees part, or else the node that was running. Empty if there is none."""
    what: str
    sides: tuple[str, str]


def common_ticks(one: History, other: History) -> range:
    ticks = range(max(one.first, other.first), min(one.last, other.last) + 1)
    if not ticks:
        raise UsageError(
            f"they have no tick in common: one has {one.first} to {one.last}, and the other "
            f"{other.first} to {other.last}"
        )
    return ticks


def first_difference(one: History, other: History) -> Difference | None:
    ticks = common_ticks(one, other)
    outline = cache(_outline)
    for a, b in _pairs(*(side.frames(ticks[0], ticks[-1]) for side in (one, other))):
        is_plainly_same = (
            isinstance(a.records, StoredRecords)
            and isinstance(b.records, StoredRecords)
            and outline(a.scene) == outline(b.scene)
            and a.records.summary() == b.records.summary()
        )
        found = itertools.chain(
            () if is_plainly_same else _in_records(a, b), _in_columns(a, b), _in_the_rest(a, b)
        )
        if difference := next(found, None):
            return difference
    return None


def _outline(scene: SceneInfo) -> str:
    return repr([(archetype.name, list(archetype.indices)) for archetype in scene.archetypes])


def _pairs(ones: Iterator[Frame], others: Iterator[Frame]) -> Iterator[tuple[Frame, Frame]]:
    """Those of the same tick, since a recording of an attached game may have gaps."""
    a, b = next(ones, None), next(others, None)
    while a is not None and b is not None:
        lead = a.tick - b.tick
        if lead == 0:
            yield a, b
        a, b = next(ones, None) if lead <= 0 else a, next(others, None) if lead >= 0 else b


def _in_records(a: Frame, b: Frame) -> Iterator[Difference]:
    ids = sorted(a.records.keys() & b.records.keys())
    for id in ids:
        steps = [_steps(a, id), _steps(b, id)]
        if steps[0] != steps[1]:
            place = next(n for n, (x, y) in enumerate(itertools.zip_longest(*steps)) if x != y)
            path = _culprit(steps, place)
            name = path.rpartition("/")[2]
            sides = (_account(a, id, path, steps[0]), _account(b, id, path, steps[1]))
            yield Difference(a.tick, id, a.label(id), name, "decision", sides)
    for id in ids:
        for key, sides in _differences(a.records[id].blackboard, b.records[id].blackboard):
            yield _about(a, id, f"blackboard key {key}", sides)
    for id in ids:
        one, other = a.records[id].locals, b.records[id].locals
        # An edited tree may have other nodes, which is no difference in itself.
        common = {key: value for key, value in one.items() if key in other}
        for key, sides in _differences(common, {key: other[key] for key in common}):
            yield _about(a, id, f"private key {key.partition(' of ')[0]}", sides)


def _steps(frame: Frame, id: int) -> list[tuple[str, int]]:
    """The nodes' results in its last think, or none if its tree has been stopped since.

    How long the trace of a stopped tree is kept depends on the engine, and says nothing of the run.
    """
    archetype, trace = frame.archetype_of(id), frame.records[id].trace
    is_stopped = trace.tick != frame.tick and frame.columns["branch"][frame.row(id)] < 0
    if archetype is None or is_stopped:
        return []
    return [(archetype.nodes[node].path, outcome) for node, outcome in trace.steps]


def _culprit(steps: list[list[tuple[str, int]]], place: int) -> str:
    """Results come children first. A guard that let one side in is the cause of what lay below."""
    paths = [side[place][0] for side in steps if place < len(side)]
    return min(paths, key=len) if max(paths, key=len).startswith(min(paths, key=len)) else paths[0]


def _account(frame: Frame, id: int, path: str, steps: list[tuple[str, int]]) -> str:
    archetype: ArchetypeInfo | None = frame.archetype_of(id)
    if archetype is None or path not in archetype.indices:
        return "its tree has no such node"
    try:
        return why_at(frame, id, archetype.indices[path])
    except Error:
        return ", ".join(OUTCOMES[outcome] for own, outcome in steps if own == path) or "not ticked"


def _differences(
    a: Mapping[str, Any], b: Mapping[str, Any]
) -> Iterator[tuple[str, tuple[str, str]]]:
    for key in {**a, **b}:
        x, y = a.get(key), b.get(key)
        # The text of a user's object may hold its address, which says nothing about the run.
        if not (isinstance(x, Shown) and isinstance(y, Shown)) and not _are_same(x, y):
            yield key, _told_apart(x, y)


def _are_same(x: Any, y: Any) -> bool:
    """Entities are the same by id alone, and NaN is the same as NaN."""
    if isinstance(x, list | tuple) and isinstance(y, list | tuple):
        return len(x) == len(y) and all(map(_are_same, x, y))
    return x == y if isinstance(x, EntityRef) else bool(for_display(x) == for_display(y))


def _told_apart(x: Any, y: Any) -> tuple[str, str]:
    return (show(x), show(y)) if show(x) != show(y) else (repr(x), repr(y))


def _about(frame: Frame, id: int, what: str, sides: tuple[str, str]) -> Difference:
    archetype, record = frame.archetype_of(id), frame.records.get(id)
    running = record.trace.running if record else ()
    node = archetype.nodes[running[-1]].name if archetype and running else frame.branch_of(id) or ""
    return Difference(frame.tick, id, frame.label(id), node, what, sides)


def _in_columns(a: Frame, b: Frame) -> Iterator[Difference]:
    ids = a.columns["id"]
    if ids.tobytes() != b.columns["id"].tobytes():
        id = int(np.setxor1d(ids, b.columns["id"])[0])
        sides = ("it is there", "it is not there")
        yield (
            _about(a, id, "presence", sides)
            if a.row(id) >= 0
            else _about(b, id, "presence", sides[::-1])
        )
        return
    kinds = [np.array([c.name for c in f.scene.archetypes])[f.columns["breed"]] for f in (a, b)]
    for id in ids[kinds[0] != kinds[1]].tolist():
        yield _about(a, id, "kind", (a.label(id), b.label(id)))
    for id in ids[a.columns["branch"] != b.columns["branch"]].tolist():
        if (names := (a.branch_of(id) or "none", b.branch_of(id) or "none"))[0] != names[1]:
            yield _about(a, id, "branch", names)
    for name in _BODY:
        x, y = a.columns[name], b.columns[name]
        if x.tobytes() != y.tobytes():
            differs = ((x != y) & ((x == x) | (y == y))).reshape(len(ids), -1).any(axis=1)
            for row in np.flatnonzero(differs).tolist():
                values = (
                    tuple(v) if isinstance(v, list) else v
                    for v in (x[row].tolist(), y[row].tolist())
                )
                yield _about(a, ids.item(row), name, _told_apart(*values))


def _sent(message: tuple[Any, ...] | None) -> str:
    if message is None:
        return "no further message"
    name, sender, receiver, value, delay = message
    return f"{name} from {sender or 'nobody'} to {receiver}, value {show(value)}, in {delay} ticks"


def _in_the_rest(a: Frame, b: Frame) -> Iterator[Difference]:
    for key, sides in _differences(a.shared, b.shared):
        yield Difference(a.tick, 0, "", "", f"shared key {key}", sides)
    one, other = (", ".join(f"{e.name} {e.entity or ''}".strip() for e in f.events) for f in (a, b))
    if one != other and len(a.records) == len(b.records) == len(a.agents()):
        yield Difference(a.tick, 0, "", "", "events", (one or "none", other or "none"))
    ones, others = ([each[1:] for each in frame.messages] for frame in (a, b))
    if len(a.records) == len(b.records) == len(a.agents()):  # or else those kept may differ
        for pair in itertools.zip_longest(ones, others):
            if not _are_same(*pair):
                yield Difference(a.tick, 0, "", "", "messages", (_sent(pair[0]), _sent(pair[1])))
    for key, sides in _differences(a.metrics, b.metrics) if a.metrics != b.metrics else ():
        yield Difference(a.tick, 0, "", "", f"metric {key}", sides)
    if a.over != b.over:
        sides = ("the game is over", "the game goes on")
        yield Difference(a.tick, 0, "", "", "ending", sides if a.over else sides[::-1])
