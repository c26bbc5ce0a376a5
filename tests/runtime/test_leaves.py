import enum
import sys

import py_trees
import pytest

import bt_ai
from bt_ai import Status


class Mood(enum.Enum):
    CALM = 1
    ANGRY = 2


def brain_for(tree, *leaves, agent=None, head=""):
    text = f"agent: guard\n{head}\ntree: {tree}"
    return bt_ai.loads(text, leaves=leaves, name="guard.yaml").brain(agent)


@bt_ai.action
def note(agent, amount: float = 1, word: str = "", mood: Mood = Mood.CALM, at: bt_ai.Point = None):
    agent.append((amount, word, mood, at))


@bt_ai.condition
def big(agent, above: int = 1):
    return len(agent) > above


@pytest.mark.parametrize(
    ("result", "status"),
    [(None, "SUCCESS"), (True, "SUCCESS"), (False, "FAILURE"), (Status.RUNNING, "RUNNING")],
)
def test_an_actions_result_is_its_status(result, status):
    assert brain_for("act", bt_ai.action(name="act")(lambda agent: result)).tick().name == status


def test_a_result_that_is_no_status_is_an_error_not_a_guess():
    with pytest.raises(bt_ai.TickError, match="returned 'done'"):
        brain_for("act", bt_ai.action(name="act")(lambda agent: "done")).tick()


def test_arguments_follow_the_annotations():
    agent = []
    tree = "{sequence: [{note: k * 2}, {note: {word: k * 2, mood: angry, at: [k, 1]}}]}"
    brain_for(tree, note, agent=agent, head="params: {k: 4}").tick()
    assert agent == [(8, "", Mood.CALM, None), (1, "k * 2", Mood.ANGRY, (4, 1))]


def test_a_condition_is_a_leaf_and_a_sense():
    tree = "{sequence: [big, {big: 2}, {check: big(above=2) and not big(3)}]}"
    assert brain_for(tree, big, agent="abc").tick() == Status.SUCCESS


def test_an_action_aimed_at_nobody_fails_without_being_called():
    @bt_ai.action
    def walk(agent, to: bt_ai.Point):
        raise AssertionError

    brain = brain_for("{walk: goal}", walk, head="blackboard: {goal: none}")
    assert brain.tick() == Status.FAILURE
    assert brain.why("walk") == "walk failed: goal was nobody (guard.yaml:3)"


def test_a_new_branch_begins_before_the_old_one_is_closed():
    @bt_ai.action
    def patrol(agent):
        try:
            while True:
                yield
        finally:
            agent.append("closed")

    agent = []
    brain = brain_for("{selector: [{if: tick > 1, note: }, patrol]}", note, patrol, agent=agent)
    for _ in range(2):
        brain.tick()
    assert [entry == "closed" for entry in agent] == [False, True]


class Steps(py_trees.behaviour.Behaviour):
    def __init__(self, name, length: int = 1):
        super().__init__(name)
        self.length = length

    def setup(self):
        self.agent.append("setup")

    def initialise(self):
        self.agent.append("enter")
        self.left = self.length

    def update(self):
        self.left -= 1
        return Status.RUNNING if self.left else Status.SUCCESS

    def terminate(self, new_status):
        self.agent.append(new_status.name)


def test_each_entry_into_a_py_trees_behaviour_has_one_exit():
    agent = []
    brain = brain_for("{while: tick < 4, sequence: [{Steps: 2}]}", Steps, agent=agent)
    for _ in range(5):
        brain.tick()
    assert agent == ["setup", "enter", "SUCCESS", "enter", "INVALID"]


def test_a_module_gives_all_its_leaves():
    agent = []
    brain = brain_for("{sequence: [note, Steps, big]}", sys.modules[__name__], agent=agent)
    assert brain.tick() == Status.SUCCESS


def test_a_method_leaf_is_overridden_by_a_subclass():
    class Guard:
        @bt_ai.condition
        def brave(self):
            return False

    class Captain(Guard):
        def brave(self):
            return True

    tree = bt_ai.loads("agent: a\ntree: brave", leaves=[Guard])
    assert [tree.brain(who).tick().name for who in (Guard(), Captain())] == ["FAILURE", "SUCCESS"]


def test_a_leaf_that_names_brain_gets_it():
    @bt_ai.action
    def count(agent, brain):
        brain.blackboard["elapsed"] += brain.dt
        brain.emit("counted", draws=(brain.random(), brain.random()))

    brain = brain_for("count", count, head="blackboard: {elapsed: 0}")
    brain.tick(0.25)
    (event,) = brain.events
    assert (brain.blackboard["elapsed"], event.tick, event.name) == (0.25, 1, "counted")
    assert len(set(event.data["draws"])) == 2


def test_an_exception_is_located_and_the_tree_can_tick_again():
    @bt_ai.action
    def explode(agent):
        if agent.count("enter") == 1:
            raise ValueError("boom")

    agent = []
    tree = "\n  parallel:\n    - Steps: 9\n    - explode"
    brain = brain_for(tree, Steps, explode, agent=agent)
    with pytest.raises(bt_ai.TickError) as raised:
        brain.tick()
    assert (
        str(raised.value) == "guard.yaml:6:7: 'explode' of guard failed on tick 1: ValueError: boom"
    )
    assert isinstance(raised.value.__cause__, ValueError)
    assert (brain.active, agent[-1]) == ([], "INVALID")
    assert "raised ValueError: boom" in brain.why("explode")
    assert brain.tick() == Status.RUNNING


def test_a_misspelt_attribute_names_the_right_one():
    with pytest.raises(bt_ai.TickError, match=r"no 'helth'. Did you mean 'health'"):
        brain_for("{check: self.helth < 3}", agent={"health": 1}).tick()


def test_a_packs_leaf_on_a_lone_brain_says_that_it_needs_a_world():
    with pytest.raises(bt_ai.TickError, match="'wander' needs a world"):
        brain_for("wander", head="uses: steering").tick()


def test_an_undecorated_function_is_refused_with_the_fix():
    with pytest.raises(bt_ai.LoadError, match=r"@bt_ai.action"):
        brain_for("idle", brain_for)


@pytest.mark.parametrize("written", ["OpenDoor", "open_door"])
def test_a_behaviour_class_is_also_known_in_snake_case(written):
    class OpenDoor(py_trees.behaviour.Behaviour):
        def __init__(self, **kwargs):
            super().__init__(**kwargs)

        def update(self):
            return Status.SUCCESS

    assert brain_for(written, OpenDoor).tick() == Status.SUCCESS


def test_a_method_read_as_an_attribute_is_an_error_rather_than_always_true():
    class Miner:
        def is_tired(self):
            return False

    with pytest.raises(bt_ai.TickError, match=r"self\.is_tired is a method"):
        brain_for("{check: self.is_tired}", agent=Miner()).tick()


def test_yielding_seconds_is_an_error_rather_than_one_tick():
    @bt_ai.action
    def nap(agent):
        yield 2.0

    with pytest.raises(bt_ai.TickError, match="lasts one tick"):
        brain_for("nap", nap).tick()


def test_a_behaviour_can_be_handed_the_agent_under_any_name():
    class Nap(py_trees.behaviour.Behaviour):
        def __init__(self, name, miner):
            super().__init__(name)
            self.miner = miner

        def update(self):
            return Status.SUCCESS if self.miner == "me" else Status.FAILURE

    assert brain_for("{Nap: self}", Nap, agent="me").tick() == Status.SUCCESS
