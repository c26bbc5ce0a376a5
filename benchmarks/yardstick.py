"""The yardstick tree, built for each thing that is measured on it.

A selector of five memoryless sequences, each a comparison and an action that keeps running. The
comparisons hold 10, 10, 10, 60 and 100% of the time. Every agent's five numbers are drawn anew
before each tick, outside the timing, so branches are interrupted all the time.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import py_trees
from py_trees.common import Status

import bt_ai
from bt_ai.packs import Column, Pack
from bt_ai.simulation.simulation import run_of

ODDS = {"a": 0.1, "b": 0.1, "c": 0.1, "d": 0.6, "e": 1.0}
TREE = "agent: unit\ntree:\n  selector:\n" + "".join(
    f"    - {{memory: false, sequence: [{{check: self.{name} < {odds}}}, act]}}\n"
    for name, odds in ODDS.items()
)


class Agent:
    a = b = c = d = e = 0.0


def _timed_ticks(agents, ticks):
    """Gives a function that makes one round and returns its seconds for each agent."""
    random = np.random.default_rng(0)

    def one_round():
        for agent, numbers in zip(agents, random.random((len(agents), 5)).tolist(), strict=True):
            agent.a, agent.b, agent.c, agent.d, agent.e = numbers
        started = time.process_time()
        for tick in ticks:
            tick()
        return (time.process_time() - started) / len(agents)

    return one_round


class Below(py_trees.behaviour.Behaviour):
    def __init__(self, agent, name, limit):
        super().__init__(name)
        self.agent, self.limit = agent, limit

    def update(self):
        return Status.SUCCESS if getattr(self.agent, self.name) < self.limit else Status.FAILURE


class Act(py_trees.behaviour.Behaviour):
    def update(self):
        return Status.RUNNING


def stock_py_trees(count):
    def build(agent):
        steps = [[Below(agent, name, odds), Act("act")] for name, odds in ODDS.items()]
        branches = [py_trees.composites.Sequence("branch", False, pair) for pair in steps]
        return py_trees.composites.Selector("root", False, branches)

    agents = [Agent() for _ in range(count)]
    return _timed_ticks(agents, [build(agent).tick_once for agent in agents])


@bt_ai.action(name="act")
def _act(agent):
    return Status.RUNNING


def brains(count, engine="py_trees"):
    tree, agents = bt_ai.loads(TREE, leaves=[_act]), [Agent() for _ in range(count)]
    return _timed_ticks(agents, [tree.brain(agent, engine=engine).tick for agent in agents])


def group(count, engine):
    tree, agents = bt_ai.loads(TREE, leaves=[_act]), [Agent() for _ in range(count)]
    whole = bt_ai.Group(engine=engine)
    for agent in agents:
        whole.add(tree, agent)
    return _timed_ticks(agents, [whole.tick])


def behaviortree_cpp(count):
    import behaviortreepy as peer

    yes, no, running = peer.NodeStatus.SUCCESS, peer.NodeStatus.FAILURE, peer.NodeStatus.RUNNING
    branches = "".join(f"<ReactiveSequence><Is_{n}/><Act/></ReactiveSequence>" for n in ODDS)
    xml = (
        '<root BTCPP_format="4"><BehaviorTree ID="unit">'
        f"<ReactiveFallback>{branches}</ReactiveFallback></BehaviorTree></root>"
    )

    def build(agent):
        def below(name, odds):
            return lambda *_: yes if getattr(agent, name) < odds else no

        factory = peer.BehaviorTreeFactory()
        for name, odds in ODDS.items():
            factory.register_simple_condition(f"Is_{name}", below(name, odds))
        factory.register_simple_stateful_action("Act", lambda *_: running, lambda *_: running)
        return factory.create_tree_from_text(xml)

    agents = [Agent() for _ in range(count)]
    return _timed_ticks(agents, [build(agent).tick_exactly_once for agent in agents])


def whole_steps(count, engine, in_python=False):
    """In a simulation the numbers are columns, and the action is an order or a Python leaf."""
    columns = [Column(name, 0.0) for name in ODDS] + [Column("acting", False, lasts="thought")]
    pack = Pack("yardstick", columns=columns)

    def act(world, rows):
        world["acting"][rows] = True

    if not in_python:
        pack.order()(act)

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "unit.yaml").write_text(TREE, encoding="utf-8")
        scenario = f"scenario: yardstick\nspawn: [{{agent: unit.yaml, count: {count}}}]"
        sim = bt_ai.Simulation.loads(
            scenario,
            name=f"{folder}/s.yaml",
            engine=engine,
            leaves=[pack, _act] if in_python else [pack],
        )
    world, random = run_of(sim).world, np.random.default_rng(0)

    def one_round():
        for name in ODDS:
            world[name][:] = random.random(count)
        started = time.process_time()
        sim.step()
        return (time.process_time() - started) / count

    return one_round
