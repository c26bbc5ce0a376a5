"""The py_trees forms of leaves, with a leaner `tick()` and `stop()` than py_trees' own."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from bt_ai.declarations.types import EntityRef
from bt_ai.language.agent.spec import is_local
from bt_ai.runtime.closures import shared_value
from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS, CompiledNode, Node
from bt_ai.runtime.trace import NOBODY, note_slot
from bt_ai.runtime.user_leaves import Call, aimed_at_nobody

if TYPE_CHECKING:
    from bt_ai.runtime.instance import TreeInstance


class LeafNode(Node):
    """A node with no children, whose `update()` gives its result."""

    def tick(self) -> Iterator[Behaviour]:
        self.status = self.update()
        return iter((self,))  # much cheaper than starting a generator

    def stop(self, new_status: Status) -> None:
        if self.status is RUNNING:
            self.forget()
            self.instance.interrupted(self)
        self.status = new_status


class Disabled(LeafNode):
    """Holds the place of a disabled node, which nothing ticks."""

    def update(self) -> Status:
        return FAILURE


class Check(LeafNode):
    """`check`, or a condition used as a node."""

    def tick(self) -> Iterator[Behaviour]:
        self.status = SUCCESS if self.code.test(self.instance) else FAILURE
        return iter((self,))

    def update(self) -> Status:
        return self.status


class Constant(LeafNode):
    """The leaves with a fixed result: `succeed`, `fail` and `idle`."""

    def __init__(self, instance: TreeInstance, code: CompiledNode, children: list[Any]) -> None:
        super().__init__(instance, code, children)
        self.result = {"succeed": SUCCESS, "fail": FAILURE, "idle": RUNNING}[code.spec.type]

    def update(self) -> Status:
        return self.result


class Set(LeafNode):
    """The `set` leaf: writes values to blackboard keys.

    A shared key is written only after all have thought.
    """

    def update(self) -> Status:
        instance = self.instance
        for key, value in self.code.arguments(instance).items():
            if is_local(key):
                instance.locals[key] = value
            elif key.startswith("shared."):
                name = key.removeprefix("shared.")
                shared_value(instance.host.shared, name)
                instance.host.share(instance, name, value)
            else:
                instance.blackboard[key] = value
        return SUCCESS


class Add(LeafNode):
    """The `add` leaf: adds amounts to keys. The host sums the additions after all have thought."""

    def update(self) -> Status:
        instance, code = self.instance, self.code
        target = None
        if self.spec.target is not None and is_nobody(target := code.target(instance)):
            instance.seen[note_slot(code.index)] = f"{NOBODY} to"
            return FAILURE
        instance.host.add(instance.id, self.spec, target, code.arguments(instance))
        return SUCCESS


class Send(LeafNode):
    """The `send` leaf: sends a message. The host finds the receivers."""

    def update(self) -> Status:
        instance, code, spec = self.instance, self.code, self.spec
        to = instance.host.kind_named(spec.target) if spec.target else ""
        if to is None and is_nobody(to := code.target(instance)):
            instance.seen[note_slot(code.index)] = f"{NOBODY} to"
            return FAILURE
        given = code.arguments(instance)
        if spec.duration is not None:
            given["after"] = code.duration(instance)
        instance.host.send(instance.id, spec, to, given)
        return SUCCESS


def is_nobody(target: object) -> bool:
    return target is None or (isinstance(target, EntityRef) and not target)


class Wait(LeafNode):
    """The `wait` leaf: keeps running until its duration has passed on the simulation's clock."""

    deadline: float | None = None

    def update(self) -> Status:
        instance, spec = self.instance, self.spec
        if self.deadline is None:
            self.deadline = self.code.deadline(instance)
        left = instance.clock.left(self.deadline, spec.in_ticks)
        instance.seen[note_slot(spec.index)] = left
        if left:
            return RUNNING
        self.deadline = None
        return SUCCESS


class Emit(LeafNode):
    """`emit`: adds an event."""

    def update(self) -> Status:
        self.instance.host.emit(self.instance, self.spec.index, self.spec.word, {})
        return SUCCESS


class Order(LeafNode):
    """The leaf node for a pack's action, which hands the host an order to carry out."""

    def update(self) -> Status:
        instance, code = self.instance, self.code
        arguments = code.arguments(instance)
        for name in code.aims:
            if arguments[name] is None and aimed_at_nobody(code, arguments, instance):
                return FAILURE
        instance.starting = self.status is not RUNNING
        if code.fails is not None and code.fails(instance):
            return FAILURE
        if code.succeeds is not None and code.succeeds(instance):
            return SUCCESS
        instance.host.give(instance, code.index, code.spec.key, arguments)
        return SUCCESS if code.leaf.instant else RUNNING


class Action(LeafNode):
    """The leaf node that runs a user's function, generator or Behaviour.

    A Behaviour is shown as its child.
    """

    __slots__ = ("call",)
    call: Call

    def attach(self, call: Call) -> None:
        self.call, call.code = call, self.code
        call.show_under(self)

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

    def shut_down(self) -> None:
        self.call.shut_down()


class DisplacingAction(Action):
    """An action under `exit_first`, before which the branch that it displaces is interrupted."""

    def tick(self) -> Iterator[Behaviour]:
        self.instance.displace(self.code)
        return super().tick()
