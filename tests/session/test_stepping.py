import math

import pytest

from bt_ai.session.commands import (
    Breakpoint,
    Force,
    Pause,
    Play,
    Restart,
    Seek,
    Select,
    SetBreakpoint,
    Speed,
    Step,
    StepBranch,
    StepNode,
)
from support.sessions import GUARD, THIEF, do, position, update_until


def test_stepping_back_shows_each_tick_as_it_was(yard):
    session = yard.open()
    seen = [(position(do(session, Step()).frame, GUARD), session.why(GUARD)) for _ in range(130)]
    for expected in reversed(seen):
        assert (position(session.frame, GUARD), session.why(GUARD)) == expected
        do(session, Step(-1))
    assert (session.status.tick, session.status.last) == (0, 130)


def test_why_gives_the_values_that_a_node_saw_at_a_past_tick(yard):
    session = do(yard.open(ticks=200), Seek(11))
    assert session.why(GUARD, 1) == (
        "chase did not run: distance(nearest(thief)) was 90, not below sight 50 (guard.yaml:11)"
    )
    assert "there is no entity 99" in session.why(99)
    assert "no node number 50" in session.why(GUARD, 50)


@pytest.mark.parametrize(("sought", "shown"), [(-5, 0), (7, 7), (10**30, 20)])
def test_a_seek_stays_within_the_history(yard, sought, shown):
    assert do(yard.open(ticks=20), Seek(sought)).status.tick == shown


def test_play_replays_the_past_and_then_goes_on(yard):
    session = do(yard.open(ticks=20), Seek(5))
    run = session.run
    do(session, Speed(math.inf), Play())
    update_until(session, lambda: session.status.tick > 30)
    assert session.run is run
    assert not do(session, Pause()).status.playing


def test_a_long_step_is_made_a_little_at_a_time_and_can_be_paused(yard):
    session = yard.open()
    session.send(Step(100_000))
    session.update(budget=0)
    assert (session.status.tick, session.status.busy) == (2, "running to tick 100000")
    assert do(session, Pause()).status.tick == 2
    assert session.status.busy == ""


def test_stepping_node_by_node_walks_through_a_tick_and_into_the_next(yard):
    session = do(yard.open(ticks=51), Select(GUARD))
    places = []
    for direction in (1, 1, 1, -1, -1, -1, -1):
        status = do(session, StepNode(direction)).status
        places.append((status.tick, status.steps_shown))
    assert places == [(52, 1), (52, 2), (52, 3), (52, 2), (52, 1), (51, 3), (51, 2)]


def test_stepping_by_branch_finds_each_change_in_both_directions(yard):
    session = do(yard.open(ticks=1), Select(GUARD), StepBranch(1))
    assert (session.status.tick, session.frame.branch_of(GUARD)) == (52, "chase")
    assert do(session, StepBranch(1)).frame.branch_of(GUARD) == "rest"
    assert do(session, StepBranch(-1)).status.tick == 52
    assert do(session, StepBranch(-1)).status.tick == 1


def test_stepping_by_branch_needs_an_agent(yard):
    assert yard.open().send(StepBranch()) == "Select an agent first."


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
@pytest.mark.parametrize(
    ("point", "tick", "message"),
    [
        (Breakpoint("entry", "root/chase"), 52, "guard 1 entered chase"),
        (Breakpoint("entry", "seek", kind="guard"), 52, "guard 1 entered seek"),
        (Breakpoint("success", "set", GUARD), 52, "guard 1 succeeded at set"),
        (Breakpoint("failure", "chase"), 1, "guard 1 failed at chase"),
        (Breakpoint("interruption", "rest"), 52, "guard 1 was interrupted in rest"),
        (Breakpoint("event", "alarm"), 52, "event alarm of guard 1"),
        (Breakpoint("expression", "alarms > 0"), 52, "alarms > 0 became true for guard 1"),
        (
            Breakpoint("expression", "distance(nearest(thief)) < 70.5", GUARD),
            30,
            "distance(nearest(thief)) < 70.5 became true for guard 1",
        ),
    ],
)
def test_a_breakpoint_stops_on_the_same_tick_live_and_in_replay(yard, engine, point, tick, message):
    session = do(yard.open(engine=engine), SetBreakpoint(point))
    for _ in range(2):
        status = do(session, Step(70)).status
        assert (status.tick, status.stop.message, status.selected) == (tick, message, GUARD)
        do(session, SetBreakpoint(point, False), Step(70), Seek(0), SetBreakpoint(point))


@pytest.mark.parametrize(
    "point", [Breakpoint("entry", "chase"), Breakpoint("expression", "alarms > 0")]
)
def test_a_breakpoint_does_not_stop_again_while_its_cause_lasts(yard, point):
    session = do(yard.open(), SetBreakpoint(point), Step(60), Step(10))
    assert (session.status.tick, session.status.stop) == (62, None)


def test_one_who_thinks_now_and_then_does_not_enter_a_node_at_each_thought(yard):
    yard.edit("yard.yaml", "at: [200, 100]", "at: [200, 100], think_every: 3")
    session = do(yard.open(), SetBreakpoint(Breakpoint("entry", "chase")), Step(70))
    assert session.status.tick == 53
    assert do(session, Step(12)).status.stop is None


def test_a_breakpoint_for_one_agent_ignores_the_others(yard):
    session = do(yard.open(), SetBreakpoint(Breakpoint("event", "alarm", THIEF)), Step(60))
    assert session.status.tick == 60


@pytest.mark.parametrize(
    ("point", "fix"),
    [
        (Breakpoint("expression", "alarm > 0", GUARD), "Did you mean 'alarms'?"),
        (Breakpoint("expression", "alarms && true"), "Write 'and'."),
        (Breakpoint("entry", "root/chaze"), "Did you mean 'root/chase'?"),
    ],
)
def test_a_breakpoint_that_could_never_stop_is_refused(yard, point, fix):
    session = yard.open()
    assert fix in session.send(SetBreakpoint(point))
    assert session.breakpoints == []


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
def test_a_forced_result_holds_until_it_is_freed(yard, engine):
    session = do(yard.open(ticks=5, engine=engine), Force(GUARD, "root/chase", "running"), Step())
    assert session.why(GUARD, 1) == "chase is running: its result is forced"
    assert session.forced == {(GUARD, "root/chase"): "running"}
    do(session, Force(GUARD, "root/chase", None), Step(2))
    assert (session.frame.branch_of(GUARD), session.forced) == ("rest", {})
    assert do(session, Seek(6)).forced == {(GUARD, "root/chase"): "running"}


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
def test_an_exception_in_a_leaf_pauses_there_with_its_traceback(yard, engine):
    code = """
        import bt_ai

        @bt_ai.action
        def divide(agent, by: float):
            return 1 / by > 0 or True
        """
    yard.with_leaves("{sequence: [succeed, {divide: tick - 7}]}", code)
    session = yard.open(ticks=50, engine=engine)
    stop = session.status.stop
    assert (session.status.tick, stop.reason, stop.agent, stop.node) == (7, "error", GUARD, 2)
    assert "return 1 / by" in stop.traceback
    assert "raised ZeroDivisionError" in session.why(GUARD, 2)
    assert do(session, Step(3)).status.tick == 10


def test_it_stops_when_the_game_is_over(yard):
    yard.edit("yard.yaml", "shared:", "end: {after: 9 ticks}\nshared:")
    status = do(yard.open(ticks=50), Step()).status
    assert (status.tick, status.stop.reason) == (9, "over")


def test_a_restart_forgets_the_history_and_keeps_the_breakpoints(yard):
    point = Breakpoint("event", "alarm")
    session = do(yard.open(ticks=100), SetBreakpoint(point))
    yard.edit("yard.yaml", "[200, 100]", "[190, 100]")
    do(session, Restart(seed=4))
    assert (session.status.last, session.frame.scene.about["seed"]) == (0, "4")
    assert do(session, Step(100)).status.tick == 42
