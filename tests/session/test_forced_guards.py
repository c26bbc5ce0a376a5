import pytest

import bt_ai
from bt_ai.capture.game_target import GameTarget
from bt_ai.capture.places import GameWorld
from bt_ai.session.commands import Force, Reload, RunOn, Seek, Spawn, Step
from bt_ai.session.edits import apply_edit
from support.sessions import GUARD, do

WHILE = "root/chase/%while"


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
def test_a_guard_is_forced_for_one_agent_through_reloads_and_rewinds(yard, engine):
    session = do(yard.open(ticks=2, engine=engine), Spawn("guard", (900, 300)))
    frame = do(session, Force(GUARD, WHILE, "success"), Step()).frame
    assert (frame.branch_of(GUARD), frame.branch_of(3)) == ("chase", "rest")
    assert frame.edits[-1] == "forced the 'while' of chase of guard 1 to true"
    assert "< sight is forced to be true (guard.yaml:11)" in session.why(GUARD, 1)
    assert do(session, Reload(), Step(130), Seek(125), RunOn()).forced == {
        (GUARD, WHILE): "success"
    }
    assert "forced to be true" in do(session, Step()).why(GUARD, 1)
    do(session, Force(GUARD, WHILE, "failure"), Step())
    assert session.why(GUARD, 1).startswith("chase was interrupted: distance(nearest(thief)) <")
    assert "forced" not in do(session, Force(GUARD, WHILE, None), Step()).why(GUARD, 1)


@pytest.mark.parametrize(("path", "result"), [("root/chase/%if", "success"), (WHILE, "running")])
def test_only_a_guard_that_is_there_can_be_forced_and_only_true_or_false(yard, path, result):
    assert "cannot force" in yard.open().send(Force(GUARD, path, result))


@pytest.mark.parametrize("engine", ["py_trees", "direct"])
def test_a_brains_forced_guard_ends_when_the_debugger_goes(engine):
    tree = bt_ai.loads("{agent: a, tree: {name: b, if: tick < 0, succeed: }}")
    brain = tree.brain(engine=engine)
    target = GameTarget([brain], GameWorld())
    target.follow(lambda: None)
    apply_edit(target, Force(1, "b/%if", "success"))
    results = [brain.tick()]
    target.release()
    assert [*results, brain.tick()] == [bt_ai.Status.SUCCESS, bt_ai.Status.FAILURE]
