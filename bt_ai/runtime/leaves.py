"""Leaves, with a leaner `tick()` and `stop()` than py_trees' and the same traces."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS, Code, Node
from bt_ai.runtime.scalar import shared_value
from bt_ai.runtime.trace import note_slot
from bt_ai.runtime.user_leaves import aimed_at_nobody, new_call

if TYPE_CHECKING:
    from bt_ai.runtime.mind import Mind


class Leaf(Node):
    def tick(self) -> Iterator[Behaviour]:
        self.status = self.update()
        return iter((self,))  # much cheaper than starting a generator

    def stop(self, new_status: Status) -> None:
        if self.status is RUNNING:
            self.value = None
            self.mind.interrupted(self)
        self.status = new_status


class Check(Leaf):
    def tick(self) -> Iterator[Behaviour]:
        self.status = SUCCESS if self.code.value(self.mind) else FAILURE
        return iter((self,))

    def update(self) -> Status:
        return self.status


class Constant(Leaf):
    def __init__(self, mind: Mind, code: Code, children: list[Any]) -> None:
        super().__init__(mind, code, children)
        self.result = {"succeed": SUCCESS, "fail": FAILURE, "idle": RUNNING}[code.spec.type]

    def update(self) -> Status:
        return self.result


class Set(Leaf):
    def update(self) -> Status:
        mind = self.mind
        for key, value in self.code.arguments(mind).items():
            if key.startswith("shared."):
                name = key.removeprefix("shared.")
                shared_value(mind.host.shared, name)
                mind.host.share(mind, name, value)
            else:
                mind.blackboard[key] = value
        return SUCCESS


class Wait(Leaf):
    def update(self) -> Status:
        mind, spec = self.mind, self.spec
        if self.value is None:
            self.value = mind.clock.now(spec.in_ticks) + self.code.value(mind)
        left = mind.seen[note_slot(spec.index)] = mind.clock.left(self.value, spec.in_ticks)
        if left:
            return RUNNING
        self.value = None
        return SUCCESS


class Emit(Leaf):
    def update(self) -> Status:
        self.mind.host.emit(self.mind, self.spec.index, self.spec.word, {})
        return SUCCESS


class Order(Leaf):
    def update(self) -> Status:
        mind, code = self.mind, self.code
        arguments = code.arguments(mind)
        if code.aims and aimed_at_nobody(code, arguments, mind):
            return FAILURE
        mind.starting = self.status is not RUNNING
        if code.fails is not None and code.fails(mind):
            return FAILURE
        if code.succeeds is not None and code.succeeds(mind):
            return SUCCESS
        mind.host.give(mind, self.spec.index, self.spec.key, arguments)
        return SUCCESS if code.leaf.instant else RUNNING


class Action(Leaf):
    """A user's function, generator or Behaviour. A Behaviour is shown as its child."""

    __slots__ = ("call",)

    def __init__(self, mind: Mind, code: Code, children: list[Any]) -> None:
        kept = mind.kept_calls.pop(code.spec.path, None)
        self.call = kept or new_call(code, mind)
        self.call.code = code
        super().__init__(mind, code, [self.call.behaviour] if self.call.behaviour else [])

    def tick(self) -> Iterator[Behaviour]:
        self.mind.starting = self.status is not RUNNING
        self.status = self.call.step()
        return iter((self,))

    def update(self) -> Status:
        return self.status

    def stop(self, new_status: Status) -> None:
        if self.status is RUNNING:
            self.status = INVALID
            self.mind.interrupted(self)
            self.call.close()
        self.status = new_status
