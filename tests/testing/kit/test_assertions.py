"""Each assertion passes when it should, and fails when it should."""

import pytest

from bt_ai import LoadError, UsageError
from support.outside import GUARD


@pytest.fixture
def guard(bt):
    """It has patrolled, begun to fight, and is now fleeing."""
    guard = bt.tree(GUARD, rate=10)
    for change in ({}, {"alarm": True}, {"hp": 10}):
        guard.blackboard.update(change)
        guard.step()
    return guard


@pytest.mark.parametrize(
    ("word", "true", "false", "found"),
    [
        ("branch", "flee", "fight", "it is in branch 'flee'"),
        ("branch", ["patrol", "flee"], None, "expected no branch"),
        ("branches", ["patrol", "flee"], ["flee", "patrol"], "it took patrol > fight > flee"),
        ("running", "flee", ["flee", "wait"], "it is running 'selector', 'flee'"),
        ("interrupted", "wait", "flee", "its interruptions were 'patrol', 'fight', 'wait'"),
        ("event", "shout", "scream", "the events were 'shout'"),
        ("check", "hp < 30", "hp > 30 and alarm", "hp was 10, not above 30"),
        ("check", lambda: 1, lambda: 0, "expected the lambda on line"),
    ],
)
def test_each_condition_can_hold_and_can_fail(guard, word, true, false, found):
    guard.expect(**{word: true})
    with pytest.raises(AssertionError, match=found):
        guard.expect(**{word: false})


def test_the_records_serve_plain_asserts(guard):
    assert guard.branches == ["patrol", "fight", "flee"]
    assert guard.interruptions == ["patrol", "fight", "wait"]


@pytest.mark.parametrize(("duration", "ticks"), [("2s", 20), ("3 ticks", 3), (0.3, 3), ("1ms", 1)])
def test_time_is_simulated_and_written_as_in_the_language(bt, duration, ticks):
    guard = bt.tree(GUARD, rate=10)
    guard.run(duration)
    assert guard.ticks == ticks


def test_eventually_stops_on_the_first_tick_that_will_do(guard):
    assert guard.eventually("tick == 8", within="5 ticks") == pytest.approx(0.5)
    assert guard.eventually("tick == 8") == 0
    with pytest.raises(AssertionError, match=r"at tick 12 .* within 0.4 s"):
        guard.eventually("tick == 13", within="4 ticks")


@pytest.mark.parametrize(
    "past", [{"event": "shout"}, {"interrupted": "fight"}, {"branches": ["fight", "flee"]}]
)
def test_eventually_and_never_pass_over_what_happened_before(guard, past):
    guard.never(**past, during="1s")
    with pytest.raises(AssertionError):
        guard.eventually(**past, within="1s")


@pytest.mark.parametrize(("method", "check"), [("always", "tick != 6"), ("never", "tick == 6")])
def test_an_invariant_fails_on_the_one_tick_that_breaks_it(guard, method, check):
    getattr(guard, method)(check)
    with pytest.raises(AssertionError, match=f"at tick 6 .* expected {method} {check}"):
        guard.run("1s")


def test_never_takes_branches_over_all_its_ticks(guard):
    guard.never(branches=["fight", "patrol"])
    guard.blackboard["hp"] = 100
    guard.step()
    guard.blackboard["alarm"] = False
    with pytest.raises(AssertionError, match="expected never branches fight > patrol"):
        guard.run("1s")


def test_an_invariant_with_a_duration_ends_with_it(guard):
    guard.always("tick <= 5", during="2 ticks")
    guard.step()
    assert guard.ticks == 6


@pytest.mark.parametrize(
    ("mistake", "fix"),
    [
        ({"branch": "fihgt"}, "Did you mean 'fight'"),
        ({"branch": "wait"}, "use 'running'"),
        ({"running": "wiat"}, "Did you mean 'wait'"),
        ({"order": "jump"}, "has no order 'jump'"),
        ({"brunch": "flee"}, "Did you mean 'branch'"),
        ({"branches": "flee"}, "takes a list"),
        ({"check": "hq < 3"}, "unknown name 'hq'"),
        ({"check": False}, "lambda"),
        ({}, "nothing is asked"),
        ({"branch": "fight", "during": "2 parsecs"}, "unknown unit"),
    ],
)
def test_a_slip_cannot_make_never_pass(guard, mistake, fix):
    with pytest.raises((UsageError, LoadError), match=fix):
        guard.never(**mistake)


def test_a_check_sees_the_world_as_it_is_now(arena):
    tank, other = arena.spawn("tank", (100, 100)), arena.spawn("tank", (300, 100))
    arena.step()
    said = tank.why()
    other.position = tank.position - (0, 50)
    tank.expect("abs(distance(nearest(tank)) - 50) < 0.001")
    assert tank.why() == said
    with pytest.raises(LoadError, match="Did you mean 'tank'"):
        tank.never("nearest(tnak)")


def test_an_event_belongs_to_its_own_actor_and_to_the_stage(arena):
    victim, bystander = arena.spawn("tank", (100, 100)), arena.spawn("tank", (300, 100))
    arena.spawn("shot", victim.position)
    bystander.never(event="tank_destroyed")
    arena.eventually("count(tank) == 1", event="tank_destroyed")
    assert [event.name for event in victim.events] == ["tank_destroyed"]
    with pytest.raises(AssertionError, match="it has been removed"):
        victim.expect(branch="exit")


def test_an_agent_that_dies_does_not_pass_always(arena):
    tank = arena.spawn("tank", (100, 100))
    tank.always(branch="exit")
    arena.step()
    arena.remove(tank)
    with pytest.raises(AssertionError, match="it has been removed"):
        arena.step()


def test_an_empty_stage_has_nobody_and_does_not_end(bt):
    stage = bt.stage("ripoff", empty=True)
    assert stage.entities() == []
    stage.step(3)
    assert (stage.tick, stage.over) == (3, False)


def test_nothing_is_taken_on_trust_once_the_game_is_over(bt):
    stage = bt.stage("ripoff", set={"canister.count": 0})
    with pytest.raises(AssertionError, match=r"(?s)at tick 1 .*The game is over"):
        stage.eventually(event="stolen")
    with pytest.raises(AssertionError, match="no tick followed"):
        stage.never(event="stolen", during="1s")


def test_agent_files_make_a_world_with_the_kinds_that_they_name(bt, tmp_path):
    path = tmp_path / "cow.yaml"
    path.write_text("{agent: cow, uses: steering, tree: {seek: nearest(hay)}}", encoding="utf-8")
    stage = bt.stage(path, kinds=["fence"], walls=[(150, 0, 150, 200)])
    cow, hay = stage.spawn("cow", (100, 100), 0, speed=50), stage.spawn("hay", (200, 100))
    assert cow.velocity == (50, 0)
    cow.never("can_see(nearest(hay)) or nearest(fence)", during="1s")
    assert cow.orders == {"seek": {"target": hay}}


def test_a_restore_takes_the_records_back_and_keeps_the_stubs(arena):
    tank = arena.spawn("tank", (100, 100))
    arena.step()
    saved = arena.snapshot()
    tank.stub("attack", "running")
    arena.step()
    arena.restore(saved)
    assert (tank.branches, tank.interruptions) == (["exit"], [])
    arena.step()
    assert tank.branches == ["exit", "attack"]


def test_a_golden_file_of_the_first_version_is_still_read(guard):
    guard.expect_golden("version_1")


def test_the_name_of_what_only_wraps_the_branches_stands_for_any_of_them(bt):
    choose = "subtrees: {choose: {tree: {selector: [{name: rest, idle: }]}}}"
    tree = bt.tree(f"agent: a\n{choose}\ntree: choose")
    tree.expect(branch=None)
    tree.step()
    tree.expect(branch="rest")
    tree.expect(branch="selector", branches=["selector"])
