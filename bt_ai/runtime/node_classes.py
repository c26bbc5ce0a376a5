"""Which py_trees class runs each type of node."""

from __future__ import annotations

from bt_ai.runtime import composites, decorators, guards, leaves
from bt_ai.runtime.node import CompiledNode, Node
from bt_ai.runtime.states import States

CLASSES: dict[str, type[Node]] = {
    "selector": composites.Selector,
    "sequence": composites.Sequence,
    "parallel": composites.Parallel,
    "random": composites.Random,
    "utility": composites.Utility,
    "states": States,
    "subtree": decorators.Subtree,
    "invert": decorators.Invert,
    "force_success": decorators.ForceSuccess,
    "force_failure": decorators.ForceFailure,
    "once": decorators.Once,
    "commit": decorators.Commit,
    "retry": decorators.Retry,
    "repeat": decorators.Repeat,
    "for_each": decorators.ForEach,
    "timeout": decorators.Deadline,
    "for": decorators.Deadline,
    "cooldown": decorators.Cooldown,
    "slot": decorators.Slot,
    "check": leaves.Check,
    "set": leaves.Set,
    "add": leaves.Add,
    "send": leaves.Send,
    "wait": leaves.Wait,
    "emit": leaves.Emit,
    "succeed": leaves.Constant,
    "fail": leaves.Constant,
    "idle": leaves.Constant,
    "order": leaves.Order,
    "action": leaves.Action,
    "behaviour": leaves.Action,
}


def class_of(code: CompiledNode) -> type[Node]:
    """Options that cost time have subclasses, so that a node without them pays nothing."""
    spec, plain = code.spec, CLASSES[code.spec.type]
    if spec.disabled:
        return leaves.Disabled
    if plain is composites.Sequence and spec.resume:
        return composites.ResumingSequence
    if plain is composites.Selector and code.commits:
        return composites.HoldingSelector
    if plain is decorators.Retry and spec.count_at_entry:
        return decorators.RetryCountedAtEntry
    if plain is decorators.Repeat and spec.count_at_entry:
        return decorators.RepeatCountedAtEntry
    if plain is decorators.Subtree and spec.arguments:
        return decorators.SubtreeWithKeys
    return leaves.DisplacingAction if plain is leaves.Action and code.choosers else plain


def guard_of(code: CompiledNode) -> type[Node] | None:
    spec = code.spec
    if spec.disabled or not spec.is_guarded:
        return None
    return guards.HookedGuard if spec.on or spec.hooks else guards.Guard
