"""Moves the state of TreeInstances to and from the shared form, and over to an edited tree."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from bt_ai.errors import TickError
from bt_ai.runtime.building import build
from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.guards import HookedGuard
from bt_ai.runtime.instance import TreeInstance
from bt_ai.runtime.leaves import Action
from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS
from bt_ai.runtime.state import (
    NodeState,
    Numbers,
    Swap,
    adapt,
    moved_branches,
    unchanged_calls,
    unchanged_paths,
)
from bt_ai.runtime.trace import STEP_BYTES, TraceTable, packed_steps, spread_out
from bt_ai.runtime.values import owned


def prepare_swap(instance: TreeInstance, program: CompiledTree) -> Swap:
    """Builds an edited tree, and changes nothing yet. Raises TickError if a constructor does."""
    unchanged = unchanged_calls(instance.program.spec, program.spec)
    actions = (node for node in instance.inner if isinstance(node, Action))
    calls = {node.spec.path: node.call for node in actions if node.spec.path in unchanged}
    built = build(instance, program, calls)

    def discard() -> None:
        for index, call in built.calls.items():
            if program.spec.nodes[index].path not in calls:
                with suppress(Exception):  # the error that ended the reload is the one to tell
                    call.shut_down()

    if built.errors:
        discard()
        raise built.errors[0]

    old, nodes = instance.program, program.spec.nodes
    states, branch = gather([instance]), instance.branch

    def release() -> list[TickError]:
        kept, errors = unchanged_paths(old.outline, nodes), []
        for node, guard in zip(instance.inner[::-1], instance.outer[::-1], strict=True):
            if isinstance(node, Action) and node.spec.path not in unchanged:
                errors += instance.attempt(node.stop, INVALID) + instance.attempt(node.shut_down)
            if isinstance(guard, HookedGuard) and node.spec.path not in kept:
                errors += instance.attempt(guard.leave)
        return errors

    def install() -> None:
        instance.install(built)
        for key, value in program.spec.blackboard.items():
            instance.blackboard.setdefault(key, owned(value))
        scatter([instance], adapt(states, old.outline, nodes))
        instance.branch = moved_branches(old.spec.nodes, nodes)[branch]

    return Swap(release, install, discard)


def _packed(log: list[Any]) -> bytes:
    outcomes = map((RUNNING, SUCCESS, FAILURE, INVALID).index, log[1::2])
    pairs = zip(log[::2], outcomes, strict=True)
    return packed_steps([(node.index, outcome) for node, outcome in pairs if node.index >= 0])


def tabulate(instances: Iterable[TreeInstance]) -> TraceTable:
    ticks, lengths, steps, counts = [], [], [], []
    slots: list[int] = []
    noted: list[Any] = []
    for instance in instances:
        log, packed = instance.packed
        if instance.log != log:  # most ticks go as the one before did
            log, packed = instance.packed = instance.log[:], _packed(instance.log)
        ticks.append(instance.ticked)
        lengths.append(len(packed) // STEP_BYTES)
        steps.append(packed)
        counts.append(len(seen := instance.seen))
        slots += seen
        noted += seen.values()
    return TraceTable(ticks, lengths, b"".join(steps), counts, slots, *spread_out(noted))


def gather(instances: list[TreeInstance]) -> dict[str, NodeState]:
    """The NodeStates of instances that share a tree and are in order of id."""
    states: dict[str, NodeState] = {}
    ids = [instance.id for instance in instances]
    for code in instances[0].program.codes if instances else ():
        spec, nodes = code.spec, [instance.inner[code.index] for instance in instances]
        running = [node.instance.id for node in nodes if node.status is RUNNING]
        numbers = {}
        for name in code.state:
            values = [getattr(node, name) for node in nodes]
            if having := [id for id, value in zip(ids, values, strict=True) if value is not None]:
                numbers[name] = Numbers(having, [value for value in values if value is not None])
        if running or numbers:
            state = states.setdefault(spec.path, NodeState())
            state.running, state.numbers = running, numbers
        marked: dict[int, list[int]] = {}
        for node in nodes if spec.children else ():
            for place in node.marks():
                marked.setdefault(spec.children[place], []).append(node.instance.id)
        for index, marking in marked.items():
            states.setdefault(code.tree[index].path, NodeState()).marked = marking
    return states


def scatter(instances: list[TreeInstance], states: Mapping[str, NodeState]) -> None:
    """Sets every node's state. No callbacks run, so the trees must be new or stopped."""
    codes, blank = instances[0].program.codes if instances else [], NodeState()
    for code in codes:
        spec, state = code.spec, states.get(code.spec.path, blank)
        running = set(state.running) if spec.role == "child" else set()
        numbers = {
            name: dict(zip(*state.numbers.get(name, ((), ())), strict=True)) for name in code.state
        }
        for instance in instances:
            node, guard = instance.inner[spec.index], instance.outer[spec.index]
            under_running = spec.parent < 0 or instance.outer[spec.parent].status is RUNNING
            is_running = under_running and instance.id in running
            node.status = guard.status = RUNNING if is_running else INVALID
            if isinstance(guard, HookedGuard):
                guard.has_started = is_running
            for name, values in numbers.items():
                setattr(node, name, float(values[instance.id]) if instance.id in values else None)
    for code in codes:
        marked = [set(states.get(code.tree[n].path, blank).marked) for n in code.spec.children]
        for instance in instances:
            places = [place for place, ids in enumerate(marked) if instance.id in ids]
            instance.inner[code.index].resume(places)
