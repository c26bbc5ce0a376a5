import py_trees
import pytest

import bt_ai
from bt_ai import LoadError, Status, UsageError
from support.outside import GUARD

UNWRITTEN = """
    agent: scout
    tree:
      selector:
        - name: hide
          while: danger(north) > 2 and not safe
          take_cover: {behind: rock, speed: 2}
        - sequence: [safe, look_around]
"""
STUBS = {"danger": 0, "safe": True, "take_cover": "running", "look_around": Status.RUNNING}


def test_leaves_and_senses_that_are_not_written_yet_can_be_stubbed(bt):
    scout = bt.tree(UNWRITTEN, stubs=STUBS | {"danger": [0, 5], "safe": [True, False]})
    scout.step(2)
    assert scout.branches == ["sequence", "hide"]
    assert scout.orders == {"take_cover": {"behind": "rock", "speed": 2}}
    assert scout.calls("danger") == [{"arg0": "north"}] * 2


def test_what_is_neither_written_nor_stubbed_is_still_an_error(bt):
    with pytest.raises(LoadError, match="unknown node 'look_around'"):
        bt.tree(UNWRITTEN, stubs={"danger": 0, "safe": True, "take_cover": True})


def test_a_series_gives_one_result_a_tick_and_then_its_last(bt):
    tree = "agent: a\ntree: {sequence: [{check: n == n}, {check: n != 2}, work], memory: false}"
    agent = bt.tree(tree, stubs={"n": [1, 2, 3], "work": ["running", "success"]})
    statuses = []
    for _ in range(4):
        statuses.append(agent.tick().name)
        agent.expect("n > 0")
    assert statuses == ["RUNNING", "FAILURE", "SUCCESS", "SUCCESS"]
    assert len(agent.calls("work")) == 3


def test_a_stub_may_be_a_function_of_the_agent_and_the_arguments(bt):
    stubs = STUBS | {"safe": False, "danger": lambda agent, arg0: agent[arg0]}
    scout = bt.tree(UNWRITTEN, {"north": 3}, stubs=stubs)
    scout.eventually(branch="hide", within="1 tick")
    scout.agent["north"] = 1
    scout.eventually(branch=None, within="1 tick")


def test_a_stubbed_node_skips_its_guard_and_its_children(bt):
    guard = bt.tree(GUARD, stubs={"fight": ["running", False]})
    guard.step(2)
    assert (guard.branches, guard.events) == (["fight", "patrol"], [])


def test_a_stubbed_leaf_keeps_its_guard(bt):
    stubs = {"nearest": "somebody", "distance": [10, 500], "flee": "running", "attack": "running"}
    tank = bt.tree("ripoff/tank.yaml", stubs=stubs)
    tank.step(2)
    assert tank.branches == ["avoid", "attack"]
    assert tank.calls("flee") == [{"target": "somebody"}]


def test_a_stub_set_later_replaces_a_real_leaf_and_the_tree_keeps_its_place(bt):
    class Work(py_trees.behaviour.Behaviour):
        def update(self):
            return Status.RUNNING

    agent = bt.tree("agent: a\ntree: {sequence: [{emit: begun}, Work]}", leaves=[Work])
    assert agent.tick() is Status.RUNNING
    agent.stub("Work", False)
    assert agent.tick() is Status.FAILURE
    assert len(agent.events) == 1


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
def test_a_stub_set_later_closes_a_running_generator(bt, tmp_path, engine):
    closed = []

    @bt_ai.action
    def dig(agent):
        try:
            while True:
                yield
        finally:
            closed.append(agent.id)

    path = tmp_path / "mole.yaml"
    path.write_text("{agent: mole, tree: {selector: [dig, idle]}}", encoding="utf-8")
    stage = bt.stage(path, leaves=[dig], engine=engine)
    mole = stage.spawn("mole")
    stage.step()
    stage.stub("dig", False)
    stage.step()
    assert (mole.branches, closed) == (["dig", "idle"], [mole.id])


def test_an_actors_stubs_leave_the_others_real(arena):
    def play(stage):
        stage.spawn("canister", (500, 300))
        real, other = stage.spawn("tank", (450, 310), 0), stage.spawn("tank", (100, 700), 0)
        return real, other

    real, stubbed = play(arena)
    saved = arena.snapshot()
    arena.run("2s")
    unstubbed = real.position, real.heading
    arena.restore(saved)
    for name, result in {"distance": 1, "flee": "running", "arrive": False}.items():
        stubbed.stub(name, result)
    real.eventually(order="arrive")
    arena.step(120 - arena.tick)
    assert (real.position, real.heading) == unstubbed
    assert (stubbed.branches, stubbed.position) == (["avoid"], (100, 700))


def test_an_actors_stub_of_a_python_leaf_leaves_the_others_real(bt, tmp_path):
    @bt_ai.action
    def mark(agent, place: bt_ai.Point):
        agent.blackboard["seen"] = place

    path = tmp_path / "cat.yaml"
    text = "{agent: cat, uses: steering, blackboard: {seen: none}, tree: {mark: nearest(cat)}}"
    path.write_text(text, encoding="utf-8")
    stage = bt.stage(path, leaves=[mark])
    real, stubbed = stage.spawn("cat", (1, 2)), stage.spawn("cat", (30, 40))
    stubbed.stub("mark", True)
    stage.step()
    assert (real.blackboard["seen"], stubbed.blackboard["seen"]) == ((30, 40), None)


@pytest.mark.parametrize(
    ("name", "series"), [("avoid", ["running", False]), ("distance", [1, 999])]
)
def test_a_stages_stub_gives_each_agent_the_whole_series_even_a_newcomer(arena, name, series):
    arena.stub(name, series)
    arena.stub("flee", "running")
    first = arena.spawn("tank", (100, 100))
    arena.step(2)
    second = arena.spawn("tank", (600, 600))
    arena.step(2)
    assert first.branches == second.branches == ["avoid", "exit"]


@pytest.mark.parametrize(
    ("name", "result", "fix"),
    [
        ("avoyd", True, "Did you mean 'avoid'"),
        ("seek", "maybe", "'running'"),
        ("spare", [], r"\[\["),
    ],
)
def test_a_wrong_stub_is_refused_at_once(bt, name, result, fix):
    with pytest.raises(UsageError, match=fix):
        bt.stage("ripoff/tank.yaml", stubs={name: result})


def test_a_stub_function_gets_only_the_arguments_that_it_names(bt):
    stubs = {"nearest": "somebody", "distance": lambda agent, target: 10, "flee": "running"}
    bt.tree("ripoff/tank.yaml", stubs=stubs).eventually(branch="avoid", within="1 tick")
