"""Which class runs each type of node for a whole crowd."""

from __future__ import annotations

from bt_ai.crowd import composites, decorators, leaves
from bt_ai.crowd.node import Node
from bt_ai.crowd.states import States
from bt_ai.runtime.node import CompiledNode

CLASSES: dict[str, type[Node]] = {
    "selector": composites.Selector,
    "sequence": composites.Sequence,
    "parallel": composites.Parallel,
    "random": composites.Random,
    "utility": composites.Utility,
    "states": States,
    "subtree": decorators.Subtree,
    **dict.fromkeys(("invert", "force_success", "force_failure"), decorators.Mapping),
    "once": decorators.Once,
    "commit": decorators.Commit,
    **dict.fromkeys(("retry", "repeat"), decorators.Counting),
    "for_each": decorators.ForEach,
    **dict.fromkeys(("timeout", "for"), decorators.Deadline),
    "cooldown": decorators.Cooldown,
    "slot": decorators.Slot,
    "check": leaves.Check,
    "set": leaves.Set,
    "add": leaves.Add,
    "send": leaves.Send,
    "wait": leaves.Wait,
    "emit": leaves.Emit,
    **dict.fromkeys(("succeed", "fail", "idle"), leaves.Constant),
    "order": leaves.Order,
    **dict.fromkeys(("action", "behaviour"), leaves.Action),
}


def class_of(code: CompiledNode) -> type[Node]:
    if code.spec.disabled:
        return Node
    has_arrays = code.spec.type == "action" and code.leaf.array_form is not None
    return leaves.ArrayAction if has_arrays else CLASSES[code.spec.type]
