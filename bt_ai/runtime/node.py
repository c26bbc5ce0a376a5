"""What all our py_trees nodes have in common."""

from __future__ import annotations

import uuid
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import py_trees
from py_trees.common import Status

from bt_ai.language.agent.spec import NodeSpec
from bt_ai.runtime.environment import Evaluate

if TYPE_CHECKING:
    from bt_ai.runtime.instance import TreeInstance

RUNNING, SUCCESS, FAILURE, INVALID = Status.RUNNING, Status.SUCCESS, Status.FAILURE, Status.INVALID


class CompiledNode:
    """A node's compiled expressions, shared by every agent that runs it."""

    value: Evaluate
    rank: Evaluate
    """Its score or its weight."""
    arguments: Callable[[Any], dict[str, Any]]

    def __init__(self, spec: NodeSpec, site: int) -> None:
        self.spec, self.index, self.site = spec, spec.index, site
        self.start_if: Callable[[Any], bool] | None = None
        self.keep_while: Callable[[Any], bool] | None = None
        self.fails: Callable[[Any], bool] | None = None
        self.succeeds: Callable[[Any], bool] | None = None
        self.leaf: Any = None
        self.bare: Callable[[Any], Any] | None = None
        """An action's function, if it is called with nothing but the agent."""
        self.aims: tuple[str, ...] = ()
        self.commits: tuple[int, ...] = ()
        """The commit nodes at or below it."""


class _NoLog:
    def __init__(self) -> None:
        # A builtin that takes a string is the cheapest call there is.
        self.debug = self.info = self.warning = self.error = len


_NO_LOG: Any = _NoLog()


class Node(py_trees.behaviour.Behaviour):
    """Sets a Behaviour up without py_trees' per-node logger, uuid and global blackboard client."""

    # What each tick reads lies in the object itself, which spares a miss of the cache.
    __slots__ = ("children", "code", "instance", "logger", "status")
    blackbox_level = py_trees.common.BlackBoxLevel.NOT_A_BLACKBOX
    feedback_message = ""
    value: float | None = None
    """Its number in a NodeState."""

    def __init__(self, instance: TreeInstance, code: CompiledNode, children: list[Any]) -> None:
        self.instance, self.code, self.spec = instance, code, code.spec
        self.name, self.logger = code.spec.name, _NO_LOG
        self.index = code.spec.index
        """-1 inside a guard, which gives the result instead."""
        self.status = INVALID
        self.parent = None
        self.blackboards = []
        self.children = children
        for child in children:
            child.parent = self

    @cached_property
    def id(self) -> uuid.UUID:  # type: ignore[override]
        return uuid.uuid4()

    @cached_property
    def qualified_name(self) -> str:  # type: ignore[override]
        return f"{type(self).__qualname__}/{self.name}"

    def marks(self) -> list[int]:
        """The places of the children that it has marked; see NodeState."""
        return []

    def resume(self, marks: list[int]) -> None:
        """Called once its own and its children's statuses have been restored."""

    def is_held(self) -> bool:
        """Whether a commit at or below it has a running child."""
        nodes = self.instance.inner
        return any(nodes[index].children[0].status is RUNNING for index in self.code.commits)
