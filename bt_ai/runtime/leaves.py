"""Leaves, with a leaner `tick()` and `stop()` than py_trees' and the same traces."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS, CompiledNode, Node
from bt_ai.runtime.scalar import shared_value
from bt_ai.runtime.trace import note_slot
from bt_ai.runtime.user_leaves import aimed_at_nobody, new_call

if TYPE_CHECKING:
    from bt_ai.runtime.instance import TreeInstance


class Leaf(Node):
    def tick(self) -> Iterator[Behaviour]:
        self.status = self.update()
        return iter((self,))  # much cheaper than starting a generator

    def stop(self, new_status: Status) -> None:
        if self.status is RUNNING:
            self.value = None
            self.instance.interrupted(self)
        self.status = new_status


class Check(Leaf):
    def tick(self) -> Iterator[Behaviour]:
        self.status = SUCCESS if self.code.value(self.instance) else FAILURE
        return iter((self,))

    def update(self) -> Status:
        return self.status


class Constant(Leaf):
    def __init__(self, instance: TreeInstance, code: CompiledNode, children: list[Any]) -> None:
        super().__init__(instance, code, children)
        self.result = {"succeed": SUCCESS, "fail": FAILURE, "idle": RUNNING}[code.spec.type]

    def update(self) -> Status:
        return self.result


class Set(Leaf):
    def update(self) -> Status:
        instance = self.instance
        for key, value in self.code.arguments(instance).items():
            if key.startswith("shared."):
                name = key.removeprefix("shared.")
                shared_value(instance.host.shared, name)
                instance.host.share(instance, name, value)
            else:
                instance.blackboard[key] = value
        return SUCCESS


class Wait(Leaf):
    def update(self) -> Status:
        instance, spec = self.instance, self.spec
        if self.value is None:
            self.value = instance.clock.now(spec.in_ticks) + self.code.value(instance)
        left = instance.seen[note_slot(spec.index)] = instance.clock.left(self.value, spec.in_ticks)
        if left:
            return RUNNING
        self.value = None
        return SUCCESS


class Emit(Leaf):
    def update(self) -> Status:
        self.instance.host.emit(self.instance, self.spec.index, self.spec.word, {})
        return SUCCESS


class Order(Leaf):
    def update(self) -> Status:
        instance, code = self.instance, self.code
        arguments = code.arguments(instance)
        if code.aims and aimed_at_nobody(code, arguments, instance):
            return FAILURE
        instance.starting = self.status is not RUNNING
        if code.fails is not None and code.fails(instance):
            return FAILURE
        if code.succeeds is not None and code.succeeds(instance):
            return SUCCESS
        instance.host.give(instance, self.spec.index, self.spec.key, arguments)
        return SUCCESS if code.leaf.instant else RUNNING


class Action(Leaf):
    """A user's function, generator or Behaviour. A Behaviour is shown as its child."""

    __slots__ = ("call",)

    def __init__(self, instance: TreeInstance, code: CompiledNode, children: list[Any]) -> None:
        kept = instance.kept_calls.pop(code.spec.path, None)
        self.call = kept or new_call(code, instance)
        self.call.code = code
        super().__init__(instance, code, [self.call.behaviour] if self.call.behaviour else [])

    def tick(self) -> Iterator[Behaviour]:
        self.instance.starting = self.status is not RUNNING
        self.status = self.call.step()
        return iter((self,))

    def update(self) -> Status:
        return self.status

    def stop(self, new_status: Status) -> None:
        if self.status is RUNNING:
            self.status = INVALID
            self.instance.interrupted(self)
            self.call.close()
        self.status = new_status
