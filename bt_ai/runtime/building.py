"""Makes one agent's py_trees nodes from a compiled tree."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from py_trees.common import Status

from bt_ai.errors import TickError
from bt_ai.language.gc_pause import collector_paused
from bt_ai.runtime import leaves
from bt_ai.runtime.behaviour_calls import new_call
from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.node_classes import class_of, guard_of
from bt_ai.runtime.tick_errors import tick_error
from bt_ai.runtime.user_leaves import Call

if TYPE_CHECKING:
    from bt_ai.runtime.instance import TreeInstance

_LARGE_TREE = 200
"""From this many nodes, pausing the garbage collector saves more than it costs."""
_ACTIONS = (leaves.Action, leaves.DisplacingAction)


class Built(NamedTuple):
    """The nodes of a tree, made but not yet in use. Both lists go by a node's index."""

    program: CompiledTree
    inner: list[Any]
    outer: list[Any]
    """Each node's guard if it has one, and else the node itself."""
    calls: dict[int, Call]
    errors: list[TickError]
    """What users' constructors raised. Each is tried again when its node is ticked."""


def build(instance: TreeInstance, program: CompiledTree, kept: Mapping[str, Call]) -> Built:
    """`kept` are the calls, by path, that go on from the tree before."""
    if len(program.codes) < _LARGE_TREE:
        return _built(instance, program, kept)
    with collector_paused():
        return _built(instance, program, kept)


def _built(instance: TreeInstance, program: CompiledTree, kept: Mapping[str, Call]) -> Built:
    size = len(program.codes)
    built = Built(program, [None] * size, [None] * size, {}, [])
    _, inner, outer, calls, errors = built
    if not program.classes:
        program.classes = [(class_of(code), guard_of(code)) for code in program.codes]
    for code in reversed(program.codes):
        spec = code.spec
        make, guard = program.classes[spec.index]
        children = [outer[n] for n in spec.children] if spec.children else []
        node = inner[spec.index] = make(instance, code, children)
        if make in _ACTIONS:
            try:
                calls[spec.index] = kept.get(spec.path) or new_call(code, instance)
            except Exception as error:
                calls[spec.index] = _UnmadeCall(code, instance)
                errors.append(tick_error(error, program.spec, spec.index, instance))
        if guard is not None:
            node.index = -1
            node = guard(instance, code, [node])
        outer[spec.index] = node
    return built


class _UnmadeCall(Call):
    """Stands for a Behaviour whose constructor or `setup` raised, and tries it again."""

    context: TreeInstance

    def step(self) -> Status:
        call = new_call(self.code, self.context)
        self.context.inner[self.code.index].attach(call)
        return call.step()
