"""A debugger attached to py_trees trees that know nothing of bt-ai."""

import threading
from types import SimpleNamespace

import numpy as np
import py_trees
import pytest
from py_trees.behaviours import Failure, Running, StatusQueue, Success
from py_trees.common import Access, ParallelPolicy, Status
from py_trees.composites import Parallel, Selector, Sequence
from py_trees.decorators import EternalGuard, Inverter, Timeout
from py_trees.trees import BehaviourTree

from bt_ai.plain import Shown
from bt_ai.runtime.trace import INTERRUPTED, RUNNING
from bt_ai.session import commands
from support.link import step, until


class Drain(py_trees.behaviour.Behaviour):
    def __init__(self, namespace=None):
        super().__init__("drain")
        self.board = self.attach_blackboard_client(namespace=namespace)
        self.board.register_key("battery", Access.WRITE)
        self.board.battery = 3

    def update(self):
        self.board.battery -= 1
        self.feedback_message = f"{self.board.battery} left"
        return Status.RUNNING


def robot(namespace=None):
    """It drains its battery for three ticks, then charges."""
    drain = Drain(namespace)
    guard = EternalGuard("when flat", Running("charge"), lambda: drain.board.battery <= 0)
    return Selector("robot", memory=False, children=[guard, drain])


def why(session, name, agent=1):
    nodes = session.frame.archetype_of(agent).nodes
    return session.why(agent, next(node.index for node in nodes if node.name == name))


WAYS = {
    "tick": lambda tree: (tree, tree.tick),
    "tick_tock": lambda tree: (tree, lambda: tree.tick_tock(0, number_of_iterations=2)),
    "tick_once on a served tree's root": lambda tree: (tree, tree.root.tick_once),
    "tick_once": lambda tree: (tree.root, tree.root.tick_once),
    "a served root's tree": lambda tree: (tree.root, tree.tick),
    "a loop": lambda tree: (tree.root, lambda: list(tree.root.tick())),
    "a larger tree": lambda tree: (tree.root, Sequence("all", True, [tree.root]).tick_once),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_tick_is_seen_however_the_tree_is_ticked(host, way):
    session = host(*WAYS[way](BehaviourTree(robot()))).attach()
    assert step(session, 1).tick == 2
    assert session.record_of(1).blackboard == {"battery": 1}
    assert step(session, 2).branch_of(1) == "when flat"
    assert session.timeline(1, 1, 4).lanes[3].tolist() == [RUNNING] * 3 + [INTERRUPTED]


def test_why_tells_all_that_the_tree_can(host):
    root = robot()
    session = host(root, root.tick_once).attach()
    assert (
        why(session, "when flat") == "when flat failed: its condition did not hold (EternalGuard)"
    )
    assert why(session, "charge").startswith("charge was not reached: when flat failed")
    assert why(session, "drain").startswith('drain is running: "2 left" (test_handwritten.py:')
    step(session, 3)
    assert why(session, "drain") == "drain was interrupted: when flat ran first"


def test_a_composite_of_the_users_own_is_not_explained_as_a_stock_one(host):
    class LastOnly(Selector):
        def tick(self):
            yield from self.children[-1].tick()
            self.status = self.children[-1].status
            yield self

    root = LastOnly("root", False, [Success("a"), Inverter("b", Failure("c"))])
    session = host(root, root.tick_once).attach()
    assert why(session, "a") == "a was not reached: root ticked only b"


@pytest.mark.parametrize(
    ("on", "what", "tick"), [("interruption", "robot/drain", 4), ("expression", "battery < 2", 2)]
)
def test_a_breakpoint_halts_a_handwritten_tree_on_the_very_tick(host, on, what, tick):
    root = robot()
    game = host(root, root.tick_once)
    session = game.attach()
    assert session.send(commands.SetBreakpoint(commands.Breakpoint(on, what))) == ""
    session.send(commands.Play())
    until(lambda: session.status.stop, session)
    assert session.frame.tick == game.ticks == tick


def test_a_tree_may_change_shape_and_the_past_keeps_the_old_one(host):
    tree = BehaviourTree(robot())
    session = host(tree, tree.tick).attach()
    tree.insert_subtree(Running("obey"), tree.root.id, 0)
    assert step(session).archetype_of(1).branches == ("obey", "when flat", "drain")
    assert why(session, "drain") == "drain was interrupted: obey ran first"
    tree.root = Timeout("new root", Running("wait"), 1000)
    assert step(session).branch_of(1) == "wait"
    assert tree.count == 2
    session.send(commands.Seek(1))
    assert session.frame.archetype_of(1).branches == ("when flat", "drain")


def test_a_new_root_is_found_though_the_tree_itself_is_never_ticked(host):
    tree = BehaviourTree(robot())
    session = host(tree, lambda: tree.root.tick_once(), hold=False).attach()
    tree.root = Running("new root")
    until(lambda: session.frame.label(1) == "new root 1", session)


def test_nodes_with_one_name_or_none_have_paths_of_their_own(host):
    root = Sequence("a/b", True, [Success("x"), Success("x"), Success("x#2"), Success("")])
    nodes = host(root, root.tick_once).attach().frame.archetype_of(1).nodes
    assert len({node.path for node in nodes}) == 5
    assert nodes[-1].name == "Success"


def test_several_trees_each_have_their_own_keys_and_position(host):
    robots = [SimpleNamespace(brain=robot(name), x=x, y=0) for x, name in enumerate(("al", "bo"))]
    session = host(robots, lambda: [each.brain.tick_once() for each in robots]).attach()
    session.send(commands.SetValue(2, "bo/battery", 50))
    frame = step(session)
    assert [session.record_of(id).blackboard for id in (1, 2)] == [
        {"al/battery": 1},
        {"bo/battery": 49},
    ]
    assert frame.columns["position"].tolist() == [[0, 0], [1, 0]]


def test_a_pause_holds_trees_that_tick_in_threads_of_their_own(host):
    trees = [BehaviourTree(robot(name)) for name in ("al", "bo")]

    def tick():
        threads = [threading.Thread(target=tree.tick) for tree in trees]
        for action in ("start", "join"):
            for thread in threads:
                getattr(thread, action)()

    game = host(trees, tick)
    session = game.attach()
    assert step(session, 6).tick == 7
    assert game.ticks <= 8


def test_an_exception_pauses_at_its_node_and_then_reaches_the_program_unchanged(host):
    problem = RuntimeError("wheel off")

    class Drive(py_trees.behaviour.Behaviour):
        def update(self):
            raise problem

    root = Sequence(
        "go", True, [StatusQueue("wait", [Status.RUNNING], Status.SUCCESS), Drive("drive")]
    )
    game = host(root, root.tick_once)
    session = game.attach()
    step(session, 5)
    assert (session.status.stop.reason, session.status.stop.node, game.ticks) == ("error", 2, 2)
    assert why(session, "drive").startswith("drive raised RuntimeError: wheel off")
    step(session)
    assert game.errors == [problem]


def test_the_tree_is_untouched_before_a_debugger_comes_and_after_it_goes(host):
    tree = BehaviourTree(robot())

    def is_untouched():
        return "tick" not in vars(tree.root) and not tree.pre_tick_handlers and not tree.visitors

    game = host(tree, tree.tick, hold=False)
    assert game.runs_on() and is_untouched()
    session = game.attach()
    assert not is_untouched()
    assert "initialise" in session.cannot("force")
    session.close()
    until(is_untouched)
    assert game.runs_on() and not game.errors


def test_huge_endless_and_unprintable_values_do_not_hold_up_the_program(host):
    class Shy:
        def __repr__(self):
            raise OSError

    endless = []
    endless += [endless, endless]
    values = {"image": np.zeros((480, 640, 3)), "endless": endless, "shy": Shy(), "big": 10**5000}
    for key, value in (values | {"small": [1, 2]}).items():
        py_trees.blackboard.Blackboard.set(key, value)
    root = Running("root")
    blackboard = host(root, root.tick_once).attach().record_of(1).blackboard
    assert blackboard.pop("small") == [1, 2]
    assert [type(value) for value in blackboard.values()] == [Shown] * 4


class Pose:
    def __init__(self):
        self.x, self._secret, self.goals = 1.5, 0, {"dock": [1, 2]}


@pytest.fixture
def usual(host):
    """The root of py_trees' own tutorials: one child gathers data, and a selector decides."""
    py_trees.blackboard.Blackboard.set("pose", Pose())
    drain = Drain("power")
    guard = EternalGuard("when flat", Running("charge"), lambda: drain.board.battery <= 0)
    tasks = Selector("tasks", False, [guard, Running("work")])
    root = Parallel("robot", ParallelPolicy.SuccessOnAll(False), [drain, tasks])
    return host(root, root.tick_once).attach()


def test_under_the_usual_root_the_branches_are_those_of_the_selector(usual):
    assert (usual.frame.branch_of(1), usual.why(1).split()[:2]) == ("work", ["when", "flat"])
    usual.send(commands.Select(1))
    usual.send(commands.StepBranch())
    usual.run_until_idle()
    assert (usual.frame.tick, usual.frame.branch_of(1)) == (3, "when flat")


@pytest.mark.parametrize("key", ["/power/battery", "power/battery", "power.battery"])
def test_a_namespaced_key_works_in_watches_and_breakpoints(usual, key):
    assert usual.value(commands.Watch(f"2 * {key} / 4 + pose.x", 1)) == "2.5"
    usual.send(commands.SetBreakpoint(commands.Breakpoint("expression", f"{key} < -1")))
    assert step(usual, 20).tick == 5


def test_objects_open_up_keys_name_their_users_and_the_python_is_at_hand(usual):
    pose = usual.record_of(1).blackboard["pose"]
    assert pose == {"(class)": "Pose", "x": 1.5, "goals": {"dock": [1, 2]}}
    archetype = usual.frame.archetype_of(1)
    assert archetype.key_users["power/battery"] == ((), ("drain",))
    at = archetype.nodes[1].at
    assert usual.source(at.file).splitlines()[at.line - 1].strip() == "def update(self):"
