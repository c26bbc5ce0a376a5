"""The harness that steps a simulation under test (a `Stage`), on either engine."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from bt_ai.authoring.mentions import Mentions
from bt_ai.authoring.world_expressions import check_in_scenario
from bt_ai.declarations.leaves import Leaf
from bt_ai.errors import UsageError
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Report
from bt_ai.language.yaml.values import Scalar
from bt_ai.misbehaviour.monitor import Monitor
from bt_ai.runtime.environment import Environment
from bt_ai.runtime.scalar import ScalarCompiler
from bt_ai.runtime.trace import Trace
from bt_ai.simulation.entity import Entity
from bt_ai.simulation.population import Population
from bt_ai.simulation.run import Run
from bt_ai.simulation.simulation import Simulation, run_of
from bt_ai.testing.kit.check_reader import read_stage_check, senses_of
from bt_ai.testing.kit.harness import CheckExpression, Harness, TrackedAgent
from bt_ai.testing.kit.stubs import EVERYONE, REAL, StubResults, node_result, stub_target
from bt_ai.world.event_log import Batch


class _NodeStub(NamedTuple):
    """Results that replace some nodes, and the agents to which they have been applied."""

    name: str
    stub_results: StubResults
    nodes: Mapping[str, list[int]]
    whose: int
    done: set[int]


class StageHarness(Harness):
    """Steps a simulation for a test, and notes its changes of branch and its events."""

    def __init__(self, simulation: Simulation) -> None:
        super().__init__()
        self.simulation = simulation
        self.is_stale = False
        """Whether the files must be loaded again for a new stub."""
        self._monitor: Monitor | None = None
        self._labels: dict[int, str] = {}
        self._forced: list[_NodeStub] = []
        self._ids = self._branches = np.empty(0, np.int64)

    @property
    def run(self) -> Run:
        return run_of(self.simulation)

    @property
    def tick(self) -> int:
        return self.run.world.tick

    @property
    def rate(self) -> float:
        return self.run.world.rate

    @property
    def over(self) -> bool:
        return self.simulation.over

    @property
    def seed(self) -> int:
        return self.run.world.seed

    def record(self) -> None:
        from bt_ai.capture.buffer import FrameBuffer

        self.frames = FrameBuffer.of_run(self.run)

    def begin(self) -> None:
        self.is_stale = False
        self.run.watchers.append(self._note)
        self._note_events(self.run.world.log.batches)

    def id_of(self, agent: Any) -> int:
        return int(agent.id)

    def label_of(self, id: int) -> str:
        return self._labels[id]

    def advance(self) -> None:
        __tracebackhide__ = True
        for stub in self._forced:
            self._force(stub)
        self.run.step()
        self.check_invariants()

    def specs(self) -> list[AgentSpec]:
        return self.run.spec.agents()

    def monitor(self) -> Monitor:
        self._monitor = self._monitor or Monitor(self.run)
        return self._monitor

    def mentions(self) -> Mentions:
        return Mentions(self.run.spec, self.stubs.replaced())

    def all_agents(self) -> list[TrackedAgent]:
        ids = sorted(id for group in self.run.groups.values() for id in group.members.tolist())
        return [self.agent(self.run.entity(id)) for id in ids]

    def agent(self, entity: Entity) -> TrackedAgent:
        if entity.id not in self.agents:
            self._labels[entity.id] = f"{entity.variant} {entity.id}"
            self.agents[entity.id] = _StageAgent(self, entity)
        return self.agents[entity.id]

    def expression(self, written: Scalar, report: Report) -> CheckExpression:
        run = self.run
        expr = read_stage_check(written, run.spec, report)
        compiler = run.compiler()
        return CheckExpression(expr, compiler, run.environment, self.stubs)

    def stub_leaves(self, specs: list[AgentSpec], stubs: Mapping[str, Any]) -> list[str]:
        """Stubs leaves before the run starts. Returns the names that are nodes instead."""
        nodes = []
        for name, results in stubs.items():
            if isinstance(target := stub_target(specs, name), Leaf):
                self.is_stale |= self.stubs.set_leaf(target, results)
            else:
                nodes.append(name)
        return nodes

    def stub(self, name: str, results: Any, agent: TrackedAgent | None) -> None:
        target = stub_target([agent.spec] if agent else self.specs(), name)
        if isinstance(target, Leaf):
            if self.stubs.set_leaf(target, results, agent.id if agent else EVERYONE):
                self.simulation.reload()
            return
        stub_results = StubResults(name, results, statuses=True)
        self._forced.append(
            _NodeStub(name, stub_results, target, agent.id if agent else EVERYONE, set())
        )

    def _force(self, stub: _NodeStub) -> None:
        """Applies a node's stub to agents that are new. The latest stub of a node wins."""
        for group in self.run.groups.values():
            variant = group.spec.name
            for id in set(group.members.tolist()) - stub.done if stub.nodes.get(variant) else ():
                stub.done.add(id)
                result = node_result(stub.stub_results, stub.name, id, group.entity(id), self)
                for node in stub.nodes[variant] if stub.whose in (id, EVERYONE) else ():
                    group.engine.force(id, node, result)

    def _note(self, run: Run) -> None:
        self._note_branches()
        self._note_events(run.world.log.at(self.tick))
        for agent in self.agents.values():
            if agent.alive and agent.has_tree:
                agent.note_interruptions()

    def _note_branches(self) -> None:
        run = self.run
        ids, now = run.world.id, run.world["branch"]
        before = self._branches
        if not np.array_equal(ids, self._ids):
            before = np.full(len(ids), -1)
            _, rows, former = np.intersect1d(ids, self._ids, True, return_indices=True)
            before[rows], self._ids = self._branches[former], ids.copy()
        for id in ids[now != before].tolist():
            entity = run.entity(id)
            self._labels[id] = f"{entity.variant} {id}"
            self.note_branch(id, entity.branch)
        self._branches = now.copy()

    def rewind(self) -> None:
        super().rewind()
        self._note_branches()
        self._note_events(self.run.world.log.batches)
        for stub in self._forced:
            stub.done.clear()

    def _note_events(self, batches: Iterable[Batch]) -> None:
        for batch in batches:
            for id in (None, *batch.ids.tolist()):
                self.last_event[batch.name, id] = batch.tick


def environment_of(population: Population, entity: Entity, names: dict[str, Any]) -> Environment:
    """For a check about one agent, between ticks. `names` are further keys that it can read."""
    values = ChainMap(names, entity.blackboard) if names else entity.blackboard
    clock, params, shared = population.clock, population.params, population.shared
    return Environment(clock, params, shared, entity, entity.id, values)


class _StageAgent(TrackedAgent):
    """An entity of a simulation under test, as the assertions observe it."""

    harness: StageHarness
    has_world = True

    def __init__(self, harness: StageHarness, entity: Entity) -> None:
        super().__init__(harness, entity.id)
        self._entity = entity

    @property
    def _population(self) -> Population:
        group = self.harness.run.groups.get(self.harness.run.archetype_of(self._entity))
        if group is None:
            raise UsageError(f"{self.label} has no tree. Ask an agent about it, or use a lambda.")
        return group

    @property
    def spec(self) -> AgentSpec:
        return self._population.spec

    @property
    def has_tree(self) -> bool:
        return self._entity.variant in self.harness.run.groups

    @property
    def brain_or_entity(self) -> Entity:
        return self._entity

    @property
    def alive(self) -> bool:
        return self._entity.alive

    def trace(self) -> Trace:
        return self._population.engine.trace(self.id) if self.alive else Trace()

    def running(self) -> list[int]:
        return self._population.engine.running(self.id) if self.alive else []

    def context(self) -> Environment:
        return environment_of(self._population, self._entity, self.harness.names)

    def compiler(self) -> ScalarCompiler:
        return ScalarCompiler(senses_of(self.spec, True), self._population.senses)

    def orders(self) -> dict[str, dict[str, Any]]:
        given = self._population.orders.of(self.id, self.harness.run.entity)
        return super().orders() | {x.name.removeprefix(REAL): x.arguments for x in given}

    def expression(self, written: Scalar, report: Report) -> CheckExpression:
        check = super().expression(written, report)
        check_in_scenario(check.expr, self.harness.run.spec)
        return check
