"""A Group under test, and the brains in it."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, MutableMapping
from pathlib import Path
from typing import Any

from bt_ai.authoring.mentions import Mentions
from bt_ai.declarations.leaves import Leaf
from bt_ai.errors import UsageError
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Report
from bt_ai.language.yaml.values import Scalar
from bt_ai.plain import Convert
from bt_ai.runtime.brain import Tree, instance_of, spec_of, tree_of
from bt_ai.runtime.environment import Environment
from bt_ai.runtime.group import Group, Member, state_of
from bt_ai.runtime.positions import Locate
from bt_ai.runtime.scalar import ScalarCompiler
from bt_ai.testing.kit.assertions import AgentRecords, Assertions, Runnable
from bt_ai.testing.kit.check_reader import check_heard, read_group_check, set_keys
from bt_ai.testing.kit.harness import CheckExpression, Harness, TrackedAgent
from bt_ai.testing.kit.solo import BrainAgent, agent_classes
from bt_ai.testing.kit.stubs import EVERYONE, StubResults, node_result, stub_target

Source = str | Path


class StagedMember(Member, Assertions, AgentRecords):
    """A Group's brain with stubs and assertions. Those that run, run the whole group."""

    _harness: GroupHarness

    def send(self, name: str, value: Any = None, sender: Any = None) -> None:
        """Put a message into its inbox for the next tick. Raises unless its tree listens for it."""
        check_heard([self._own.spec], name)
        super().send(name, value, sender)

    def stub(self, name: str, results: Any) -> None:
        """For this brain alone, a leaf, a sense or a node gives this result, or a list in turn."""
        self._harness.group._stub(name, results, self)


class StagedGroup(Group, Runnable):
    """A Group with stubs and assertions, whose `add` takes an agent file. Made by `bt.group`."""

    _harness: GroupHarness

    def __init__(
        self,
        read: Callable[[Source, Harness], Tree],
        stubs: Mapping[str, Any],
        rate: float,
        seed: int,
        shared: MutableMapping[str, Any] | None,
        position: Locate | None,
    ) -> None:
        super().__init__(seed, shared=shared, position=position)
        self._harness, self._agent = GroupHarness(self, rate), None
        self._read, self._stubs, self._unused = read, dict(stubs), set(stubs)
        self._trees: dict[Source, Tree] = {}
        self._state.tick_watchers.append(self._harness.note)

    def add(
        self,
        source: Source | Tree,
        agent: Any = None,
        *,
        think_every: int = 1,
        params: Mapping[str, Any] | None = None,
        blackboard: Mapping[str, Any] | None = None,
        id: int | None = None,
        name: str | None = None,
    ) -> StagedMember:
        """An agent file, or its text. In a Tree that is loaded already, only nodes are stubbed."""
        tree = source if isinstance(source, Tree) else self._tree(source)
        brain = self._add(StagedMember, tree, agent, think_every, params, id, name)
        assert isinstance(brain, StagedMember)
        harness = brain._harness = self._harness
        brain._agent = harness.agents[brain.id] = _MemberAgent(harness, brain, brain.id)
        harness.labels[brain.id] = brain.name or f"{tree.name} {brain.id}"
        set_keys(brain.blackboard, blackboard or {}, tree.name)
        for stubbed, target in self._targets(tree).items():
            if not isinstance(target, Leaf):
                results = StubResults(stubbed, self._stubs[stubbed], statuses=True)
                self._force(brain, stubbed, target, results)
        return brain

    def _tree(self, source: Source) -> Tree:
        if source not in self._trees:
            stubs = self._harness.stubs
            tree = stubs.load_with_unwritten(
                lambda: self._read(source, self._harness), self._stubs, spec_of
            )
            fresh = {
                name: each for name, each in self._targets(tree).items() if name in self._unused
            }
            leaves = {name: leaf for name, leaf in fresh.items() if isinstance(leaf, Leaf)}
            self._unused -= fresh.keys()
            if sum(stubs.set_leaf(leaf, self._stubs[name]) for name, leaf in leaves.items()):
                tree = self._read(source, self._harness)
            self._trees[source] = tree
        return self._trees[source]

    def _targets(self, tree: Tree) -> dict[str, Leaf | Mapping[str, list[int]]]:
        found = {}
        for name in self._stubs:
            try:
                found[name] = stub_target([spec_of(tree)], name)
            except UsageError:  # another tree may have it. The first tick checks that one did
                continue
        return found

    def stub(self, name: str, results: Any) -> None:
        """For all brains, a leaf, a sense or a node gives this result, or a list's in turn."""
        self._stub(name, results, None)
        self._stubs[name] = results

    def _stub(self, name: str, results: Any, brain: Member | None) -> None:
        harness = self._harness
        target = stub_target([spec_of(tree_of(brain))] if brain else harness.specs(), name)
        if not isinstance(target, Leaf):
            for each in [brain] if brain else self:
                self._force(each, name, target, StubResults(name, results, statuses=True))
        elif harness.stubs.set_leaf(target, results, brain.id if brain else EVERYONE):
            for source, old in self._trees.items():
                self._trees[source] = self._read(source, harness)
                for each in (each for each in self if tree_of(each) is old):
                    each.reload(self._trees[source])

    def _force(
        self, brain: Member, name: str, nodes: Mapping[str, list[int]], results: StubResults
    ) -> None:
        result = node_result(results, name, brain.id, brain.agent, self._harness)
        for node in nodes.get(tree_of(brain).name, ()):
            instance_of(brain).force(node, result)

    def send(
        self,
        name: str,
        value: Any = None,
        sender: Any = None,
        *,
        to: str = "",
        within: float = math.inf,
    ) -> None:
        """As `Group.send`, but it raises unless some brain's tree listens for the message."""
        check_heard(self._harness.specs(), name)
        super().send(name, value, sender, to=to, within=within)

    def tick(self, dt: float | None = None) -> None:
        __tracebackhide__ = True
        while self._unused and len(self):
            stub_target(self._harness.specs(), self._unused.pop())
        super().tick(1 / self._harness.rate if dt is None else dt)
        self._harness.check_invariants()

    def restore(self, data: Any, *, decode: Convert | None = None, strict: bool = True) -> None:
        super().restore(data, decode=decode, strict=strict)
        self._harness.rewind()


class GroupHarness(Harness):
    """Ticks a Group for a test, and notes its brains' changes of branch and their events."""

    def __init__(self, group: StagedGroup, rate: float) -> None:
        super().__init__()
        self.group, self._rate, self._state = group, rate, state_of(group)
        self.labels: dict[int, str] = {}

    @property
    def tick(self) -> int:
        return self.group.ticks

    @property
    def rate(self) -> float:
        return self._rate

    @property
    def seed(self) -> int:
        return self._state.clock.seed

    def record(self) -> None:
        from bt_ai.capture.buffer import FrameBuffer

        self.frames = FrameBuffer.of_group(self.group)

    def id_of(self, agent: Any) -> int:
        hosts = self._state.members.hosts_of(agent)
        return hosts[0].id if len(hosts) == 1 else self._state.thinker

    def label_of(self, id: int) -> str:
        return self.labels[id]

    def advance(self) -> None:
        __tracebackhide__ = True
        self.group.tick()

    def specs(self) -> list[AgentSpec]:
        return list({agent.spec: None for agent in self.agents.values()})

    def mentions(self) -> Mentions:
        first, *others = self.specs()
        return Mentions(first, [*agent_classes(self.group), *self.stubs.replaced()], others)

    def all_agents(self) -> list[TrackedAgent]:
        return [agent for agent in self.agents.values() if agent.alive]

    def expression(self, written: Scalar, report: Report) -> CheckExpression:
        def context() -> Environment:
            environment = Environment(self._state.clock, {}, self.group.shared)
            environment.peers = self._state.members
            return environment

        expr = read_group_check(written, report)
        return CheckExpression(expr, ScalarCompiler({}), context, self.stubs)

    def note(self) -> None:
        for agent in self.all_agents():
            self.note_branch(agent.id, agent.brain_or_entity.branch)
            agent.note_interruptions()
        for event in reversed(self.group.events):
            if event.tick < self.tick - 1:  # one from between the ticks bears the last's number
                break
            for key in ((event.name, event.entity), (event.name, None)):
                self.last_event[key] = max(event.tick, self.last_event.get(key, 0))

    def rewind(self) -> None:
        super().rewind()
        events = self.group.events
        self.last_event |= {(e.name, id): e.tick for e in events for id in (e.entity, None)}


class _MemberAgent(BrainAgent):
    """A brain in a Group, as the assertions observe it."""

    harness: GroupHarness

    @property
    def alive(self) -> bool:
        return self._brain in self.harness.group
