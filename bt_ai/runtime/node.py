"""The base of all our py_trees nodes, and the compiled expressions that each is given."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import py_trees
from py_trees.common import Status

from bt_ai.declarations.leaves import Leaf
from bt_ai.language.agent.spec import AgentSpec, Listener, NodeSpec, Transition
from bt_ai.runtime.environment import Arguments, Environment, Evaluate
from bt_ai.runtime.messages import Waiting

if TYPE_CHECKING:
    from bt_ai.runtime.instance import TreeInstance

RUNNING, SUCCESS, FAILURE, INVALID = Status.RUNNING, Status.SUCCESS, Status.FAILURE, Status.INVALID


Test = Callable[[Environment], bool]


class CompiledListener(NamedTuple):
    """A compiled `on` option, which looks for its message in an agent's inbox."""

    spec: Listener
    keep: Evaluate

    def first(
        self, instance: TreeInstance, tests: Sequence[Test], offered: Waiting | None = None
    ) -> Waiting | None:
        """The oldest message for which all tests hold. It is left bound as `message`."""
        spec, refused = self.spec, 0
        for each in (offered,) if offered else instance.inbox.waiting:
            if each.message.name != spec.name.value:
                continue
            if not offered and not each.is_within(self.keep(instance), spec.in_ticks):
                continue
            instance.locals.update(zip(spec.locals, each.message[1:], strict=True))
            if all(test(instance) for test in tests):
                instance.seen[spec.name.slot] = (True, each.message.value)
                return each
            refused += 1
        instance.seen[spec.name.slot] = (False, refused)
        return None


class CompiledTransition(NamedTuple):
    """A Transition with its expressions as closures."""

    spec: Transition
    number: int
    test: Test | None
    on: CompiledListener | None
    after: Evaluate
    drawn: str
    """The local that holds its `after`, if that is random."""


class CompiledNode:
    """A node's compiled expressions, under NodeSpec's names. All who run it share them."""

    test: Test
    duration: Evaluate
    count: Evaluate
    inertia: Evaluate
    limit: Evaluate
    items: Evaluate
    target: Evaluate
    per: Evaluate
    rank: Evaluate
    """Its score or its weight."""
    arguments: Arguments
    inputs: Arguments
    """A Behaviour's input ports. Its `arguments` are its constructor's."""
    agent: AgentSpec
    leaf: Leaf
    transitions: list[list[CompiledTransition]]
    """For each state, those that may lead out of it, in the order in which they are tried."""

    def __init__(self, spec: NodeSpec, site: int, tree: Sequence[NodeSpec]) -> None:
        self.spec, self.index, self.site, self.tree = spec, spec.index, site, tree
        self.start_if: Test | None = None
        self.keep_while: Test | None = None
        self.fails: Test | None = None
        self.succeeds: Test | None = None
        self.unless: Test | None = None
        self.on: CompiledListener | None = None
        self.bare: Callable[[Any], Any] | None = None
        """An action's function, if it is called with nothing but the agent."""
        self.aims: tuple[str, ...] = ()
        self.commits: tuple[int, ...] = ()
        """The commit nodes at or below it."""
        self.choosers: tuple[tuple[int, int], ...] = ()
        """With `exit_first`: each selector or utility above it, and the child that leads here."""
        self.hook = ""
        """The role of the hook or handler that it is part of, if any."""
        self.state = () if spec.disabled else spec.description.state
        lasting = self.state if spec.resume else spec.description.lasting
        self.fleeting = tuple(name for name in self.state if name not in lasting)
        """The part of its state that is cleared when it ends or is interrupted."""

    def deadline(self, environment: Environment) -> float:
        """When its duration will have passed, counted from now."""
        return environment.clock.now(self.spec.in_ticks) + self.duration(environment)  # type: ignore[no-any-return]


class _NoLog:
    """A logger that does nothing."""

    def __init__(self) -> None:
        # A builtin that takes a string is the cheapest call there is.
        self.debug = self.info = self.warning = self.error = len


_NO_LOG: Any = _NoLog()


class Node(py_trees.behaviour.Behaviour):
    """A Behaviour without py_trees' per-node logger, uuid and global blackboard client."""

    # What each tick reads lies in the object itself, which spares a miss of the cache.
    __slots__ = ("children", "code", "index", "instance", "logger", "spec", "status")
    blackbox_level = py_trees.common.BlackBoxLevel.NOT_A_BLACKBOX
    feedback_message = ""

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

    def forget(self) -> None:
        """Clears the state that lasts for one run."""
        for name in self.code.fleeting:
            setattr(self, name, None)

    def turns_away(self) -> bool:
        """Whether it would fail without starting, which counts as a guard for `on` and hooks."""
        return False

    def is_held(self) -> bool:
        """Whether a commit at or below it protects a running child."""
        instance = self.instance
        for index in self.code.commits:
            commit = instance.inner[index]
            unless = commit.code.unless
            if commit.children[0].status is RUNNING and not (unless and unless(instance)):
                return True
        return False
