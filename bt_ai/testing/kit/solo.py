"""One tree under test, with no world."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, MutableMapping
from typing import Any

from py_trees.common import Status

from bt_ai.declarations.leaves import Leaf
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Report
from bt_ai.language.yaml.values import Scalar
from bt_ai.runtime.brain import Brain, Tree, instance_of, spec_of, watchers_of
from bt_ai.runtime.environment import Environment
from bt_ai.runtime.scalar import ScalarCompiler
from bt_ai.runtime.trace import Trace
from bt_ai.testing.kit import assertions
from bt_ai.testing.kit.assertions import AgentRecords, Assertions, Duration
from bt_ai.testing.kit.stubs import Series, forcing, targets
from bt_ai.testing.kit.subjects import Agent, Play, Question

_ID = 1
"""What a recording calls a lone brain."""


class Solo(Brain, Assertions, AgentRecords):
    """A Brain with stubs and assertions. Made by `bt.tree`."""

    _play: SoloPlay

    def __init__(
        self,
        load: Callable[[Play], Tree],
        stubs: Mapping[str, Any],
        rate: float,
        agent: Any,
        seed: int,
        params: Mapping[str, Any],
        shared: MutableMapping[str, Any],
        unwritten: Collection[str] = (),
    ) -> None:
        play = self._play = SoloPlay(self, rate)
        self._load: Callable[[], Tree] = lambda: load(play)
        tree = play.stubs.load_with_unwritten(self._load, [*stubs, *unwritten])
        found = {name: targets([spec_of(tree)], name) for name in stubs}
        leaves = {name: leaf for name, leaf in found.items() if isinstance(leaf, Leaf)}
        if sum(play.stubs.set_leaf(leaf, stubs[name]) for name, leaf in leaves.items()):
            tree = self._load()
        super().__init__(tree, agent, seed, params, shared)
        self._agent = play.agents[_ID] = _SoloAgent(play, self)
        for name in stubs.keys() - leaves.keys():
            self.stub(name, stubs[name])
        watchers_of(self).append(play.note)

    def stub(self, name: str, results: Any) -> None:
        """From now on a leaf, a sense or a node gives this result, or those of a list in turn."""
        play, instance = self._play, instance_of(self)
        target = targets([instance.program.spec], name)
        if isinstance(target, Leaf):
            if play.stubs.set_leaf(target, results):
                self.reload(self._load())
            return
        series = Series(name, results, statuses=True)
        for node in target[instance.program.spec.name]:
            instance.force(node, forcing(series, name, _ID, self.agent, play))

    def tick(self, dt: float | None = None) -> Status:
        __tracebackhide__ = True
        status = super().tick(1 / self._play.rate if dt is None else dt)
        self._play.check_invariants()
        return status

    def step(self, ticks: int = 1) -> None:
        __tracebackhide__ = True
        for _ in range(ticks):
            self.tick()

    def run(self, duration: Duration) -> None:
        """Go on for a simulated time, such as "2s" or "3 ticks"."""
        __tracebackhide__ = True
        assertions.run(self._play, duration)

    def restore(self, data: Any, **options: Any) -> None:
        super().restore(data, **options)
        self._play.rewind()

    def expect_golden(self, name: str | None = None) -> None:
        """The changes of branch so far are those of this test's golden file."""
        __tracebackhide__ = True
        self._play.golden(self._play, name)


class SoloPlay(Play):
    def __init__(self, brain: Brain, rate: float) -> None:
        super().__init__()
        self.brain, self._rate = brain, rate
        self.changes[_ID] = []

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

        self.tape = FrameBuffer.of_brain(self.brain)

    def id_of(self, agent: Any) -> int:
        return _ID

    def label_of(self, id: int) -> str:
        return self.specs()[0].name

    def advance(self) -> None:
        __tracebackhide__ = True
        self.brain.tick()

    def specs(self) -> list[AgentSpec]:
        return [instance_of(self.brain).program.spec]

    def cast(self) -> list[Agent]:
        return [self.agents[_ID]]

    def expression(self, written: Scalar, report: Report) -> Question:
        return self.agents[_ID].expression(written, report)

    def note(self, brain: Brain) -> None:
        changes = self.changes[_ID]
        if brain.branch != (changes[-1][1] if changes else None):
            changes.append((self.tick, brain.branch))
        for event in reversed(brain.events):
            if event.tick != self.tick:
                break
            self.last_event[event.name, _ID] = self.last_event[event.name, None] = event.tick
        self.agents[_ID].note_interruptions()

    def rewind(self) -> None:
        super().rewind()
        self.last_event |= {(e.name, id): e.tick for e in self.brain.events for id in (_ID, None)}


class _SoloAgent(Agent):
    def __init__(self, play: Play, brain: Brain) -> None:
        super().__init__(play, _ID)
        self._brain = brain

    @property
    def spec(self) -> AgentSpec:
        return instance_of(self._brain).program.spec

    @property
    def face(self) -> Brain:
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
        context.owner = instance.owner
        return context

    def compiler(self) -> ScalarCompiler:
        return ScalarCompiler(self.spec.leaves, None)
