"""One tree under test, with no world."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, MutableMapping
from typing import Any

from py_trees.common import Status

from bt_ai.authoring.mentions import Mentions
from bt_ai.declarations.leaves import Leaf
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Report
from bt_ai.language.yaml.values import Scalar
from bt_ai.runtime.brain import Brain, Tree, instance_of, spec_of, watchers_of
from bt_ai.runtime.environment import Environment
from bt_ai.runtime.scalar import ScalarCompiler
from bt_ai.runtime.trace import Trace
from bt_ai.testing.kit.assertions import AgentRecords, Runnable
from bt_ai.testing.kit.check_reader import check_heard
from bt_ai.testing.kit.harness import CheckExpression, Harness, TrackedAgent
from bt_ai.testing.kit.stubs import StubResults, node_result, stub_target

_ID = 1
"""What a recording calls a lone brain."""


class Solo(Brain, Runnable, AgentRecords):
    """A Brain with stubs and assertions. Made by `bt.tree`."""

    _harness: SoloHarness

    def __init__(
        self,
        load: Callable[[Harness], Tree],
        stubs: Mapping[str, Any],
        rate: float,
        agent: Any,
        seed: int,
        params: Mapping[str, Any],
        shared: MutableMapping[str, Any],
        unwritten: Collection[str] = (),
    ) -> None:
        harness = self._harness = SoloHarness(self, rate)
        self._load: Callable[[], Tree] = lambda: load(harness)
        tree = harness.stubs.load_with_unwritten(self._load, [*stubs, *unwritten], spec_of)
        found = {name: stub_target([spec_of(tree)], name) for name in stubs}
        leaves = {name: leaf for name, leaf in found.items() if isinstance(leaf, Leaf)}
        if sum(harness.stubs.set_leaf(leaf, stubs[name]) for name, leaf in leaves.items()):
            tree = self._load()
        super().__init__(tree, agent, seed, params, shared)
        self._agent = harness.agents[_ID] = BrainAgent(harness, self, _ID)
        for name in stubs.keys() - leaves.keys():
            self.stub(name, stubs[name])
        watchers_of(self).append(harness.note)

    def stub(self, name: str, results: Any) -> None:
        """From now on a leaf, a sense or a node gives this result, or those of a list in turn."""
        harness, instance = self._harness, instance_of(self)
        target = stub_target([instance.program.spec], name)
        if isinstance(target, Leaf):
            if harness.stubs.set_leaf(target, results):
                self.reload(self._load())
            return
        stub_results = StubResults(name, results, statuses=True)
        for node in target[instance.program.spec.name]:
            instance.force(node, node_result(stub_results, name, _ID, self.agent, harness))

    def send(self, name: str, value: Any = None, sender: Any = None) -> None:
        """Put a message into its inbox for the next tick. Raises unless the tree listens for it."""
        check_heard(self._harness.specs(), name)
        super().send(name, value, sender)

    def tick(self, dt: float | None = None) -> Status:
        __tracebackhide__ = True
        status = super().tick(1 / self._harness.rate if dt is None else dt)
        self._harness.check_invariants()
        return status

    def restore(self, data: Any, **options: Any) -> None:
        super().restore(data, **options)
        self._harness.rewind()


class SoloHarness(Harness):
    """Ticks one Brain for a test, and notes its changes of branch and its events."""

    def __init__(self, brain: Brain, rate: float) -> None:
        super().__init__()
        self.brain, self._rate = brain, rate

    @property
    def tick(self) -> int:
        return instance_of(self.brain).clock.tick

    @property
    def rate(self) -> float:
        return self._rate

    @property
    def seed(self) -> int:
        return instance_of(self.brain).clock.seed

    def record(self) -> None:
        from bt_ai.capture.buffer import FrameBuffer

        self.frames = FrameBuffer.of_brain(self.brain)

    def id_of(self, agent: Any) -> int:
        return _ID

    def label_of(self, id: int) -> str:
        return self.specs()[0].name

    def advance(self) -> None:
        __tracebackhide__ = True
        self.brain.tick()

    def specs(self) -> list[AgentSpec]:
        return [instance_of(self.brain).program.spec]

    def mentions(self) -> Mentions:
        return Mentions(self.specs()[0], [*agent_classes([self.brain]), *self.stubs.replaced()])

    def all_agents(self) -> list[TrackedAgent]:
        return [self.agents[_ID]]

    def expression(self, written: Scalar, report: Report) -> CheckExpression:
        return self.agents[_ID].expression(written, report)

    def note(self, brain: Brain) -> None:
        self.note_branch(_ID, brain.branch)
        for event in reversed(brain.events):
            if event.tick != self.tick:
                break
            self.last_event[event.name, _ID] = self.last_event[event.name, None] = event.tick
        self.agents[_ID].note_interruptions()

    def rewind(self) -> None:
        super().rewind()
        self.last_event |= {(e.name, id): e.tick for e in self.brain.events for id in (_ID, None)}


def agent_classes(brains: Iterable[Brain]) -> list[type]:
    """The game's own classes among their agents. A leaf may hand its brain to any method."""
    classes = {type(brain.agent) for brain in brains}
    return [each for each in classes if each.__module__ not in ("builtins", "types")]


class BrainAgent(TrackedAgent):
    """A Brain, as the assertions observe it."""

    def __init__(self, harness: Harness, brain: Brain, id: int) -> None:
        super().__init__(harness, id)
        self._brain = brain

    @property
    def spec(self) -> AgentSpec:
        return instance_of(self._brain).program.spec

    @property
    def brain_or_entity(self) -> Brain:
        return self._brain

    def trace(self) -> Trace:
        return instance_of(self._brain).trace

    def running(self) -> list[int]:
        return instance_of(self._brain).running()

    def context(self) -> Environment:
        instance = instance_of(self._brain)
        context = Environment(
            instance.clock,
            instance.params,
            instance.shared,
            instance.agent,
            instance.id,
            instance.blackboard,
        )
        context.owner, context.peers = instance.owner, instance.peers
        return context

    def compiler(self) -> ScalarCompiler:
        return ScalarCompiler(self.spec.leaves, None)
