import random

import pytest

from bt_ai import Simulation
from bt_ai.declarations.columns import FIRE, LEFT, UP
from bt_ai.session.commands import (
    Force,
    Keys,
    Move,
    Pilot,
    Reload,
    Remove,
    RunOn,
    Seek,
    SetParam,
    SetValue,
    SetWatch,
    Spawn,
    Step,
    Watch,
)
from bt_ai.session.live import LiveSession
from bt_ai.simulation.digest import digest as digest_of
from support.sessions import GUARD, THIEF, digests, do, position


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
def test_running_on_with_no_edit_gives_the_original_digests(yard, engine):
    session = yard.open("ripoff", 115, engine=engine, seed=3)
    original = dict(enumerate(digests(session, 150), 116))
    for tick in (247, 240, 121, 119):
        do(session, Seek(tick), RunOn())
        assert session.status.last == tick
        assert digests(session, 18) == [original[later] for later in range(tick + 1, tick + 19)]
    assert session.take_notices() == []


def test_keys_and_edits_are_part_of_the_record(yard):
    session, chance = yard.open("ripoff", 100), random.Random(1)
    player = int(session.frame.agents()[0])
    edits = {
        101: Pilot(player),
        105: SetParam("tank", "attack_radius", 300),
        110: Spawn("raider", (100, 100)),
        112: Force(player + 1, "selector/chase", "failure"),
        114: Reload(),
        130: Move(player + 1, (500, 100), 90),
        135: Remove(1),
        150: Pilot(player, False),
    }
    original = {}
    for tick in range(100, 160):
        do(session, edits.get(tick, Keys(player, chance.choice([0, UP, UP | LEFT, FIRE]))))
        (original[tick + 1],) = digests(session, 1)
    for tick in (140, 125, 100):
        do(session, Seek(tick), RunOn())
        assert digests(session, 160 - tick) == [original[t] for t in range(tick + 1, 161)]


def test_the_keyboard_drives_a_player_until_it_is_handed_back(yard):
    session = yard.open("ripoff")
    player = int(session.frame.agents()[0])
    x, y = position(session.frame, player)
    do(session, Pilot(player), Keys(player, UP), Step(30))
    assert position(session.frame, player)[0] == x
    assert position(session.frame, player)[1] < y - 20
    assert "driven by the keyboard" in session.why(player)
    assert do(session, Pilot(player, False), Step()).frame.branch_of(player) in ("chase", "go home")


def test_keys_pressed_in_a_changed_past_replace_those_of_the_former_future(yard):
    session = yard.open("ripoff")
    player = int(session.frame.agents()[0])
    do(session, Pilot(player), Step(10), Keys(player, UP), Step(10), Seek(5))
    assert do(session, Keys(player, LEFT)).status.last == 20
    do(session, RunOn(), Keys(player, LEFT), Step(15))
    assert session.run.entity(player).keys == LEFT


@pytest.mark.parametrize(
    ("edit", "first_alarm"),
    [
        (SetParam("guard", "sight", 80), 22),
        (Move(THIEF, (140, 100)), 22),
        (Spawn("thief", (210, 100)), 11),
        (Remove(THIEF), None),
    ],
)
def test_an_edit_in_the_past_changes_what_follows(yard, edit, first_alarm):
    session = do(yard.open(ticks=130), Seek(10), edit)
    assert session.status.last == 10
    timeline = do(session, Step(60)).timeline(GUARD, 0, 130)
    assert next((event.tick for event in timeline.events), None) == first_alarm
    assert [tick for tick, _ in timeline.marks] == [11]


def test_an_edit_shows_at_once_and_leaves_why_as_it_was(yard):
    session = do(yard.open(ticks=20), Seek(10))
    why = session.why(GUARD)
    do(session, SetValue(GUARD, "alarms", session.read_value("thief 2")), SetValue(0, "mood", [1]))
    do(session, Move(GUARD, (300, 50)), Step(-1), Step())
    assert repr(session.record_of(GUARD).blackboard) == "{'alarms': <thief 2>}"
    assert (session.frame.shared, position(session.frame, GUARD)) == ({"mood": [1]}, (300, 50))
    assert session.why(GUARD) == why


def test_a_drag_is_one_edit(yard):
    session = do(yard.open(ticks=3), *(Move(GUARD, (x, 50)) for x in range(20)), Step())
    assert session.frame.edits == ["moved guard 1 to (19, 50)"]


def test_the_former_future_is_shown_as_ghosts(yard):
    session = yard.open(ticks=100)
    end = position(session.frame, GUARD)
    assert session.ghosts() == {}
    path = do(session, Seek(10), Remove(THIEF), Step(90)).ghosts()[GUARD]
    assert tuple(path[-1, 1].round(6)) == end != position(session.frame, GUARD)


def test_an_edit_outlasts_what_the_former_future_did_to_the_same_thing(yard):
    session = do(yard.open(ticks=20), SetParam("guard", "sight", 1), Step(5), Seek(10))
    do(session, SetParam("guard", "sight", 2), Step(20))
    assert session.frame.params["guard"]["sight"] == 2
    yard.edit("guard.yaml", "sight: 50", "sight: 3")
    assert do(session, Seek(5), Reload(), Step(20)).frame.params["guard"]["sight"] == 3


def test_an_edit_before_a_reload_runs_on_with_the_newest_tree(yard):
    session = yard.open(ticks=20)
    yard.edit("guard.yaml", "name: rest", "name: doze")
    do(session, Reload(), Step(5), Seek(3))
    assert session.frame.branch_of(GUARD) == "rest"
    assert do(session, Move(THIEF, (0, 0)), Step()).frame.branch_of(GUARD) == "doze"


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (SetValue(GUARD, "alarm", 1), "Did you mean 'alarms'?"),
        (SetValue(77, "alarms", 1), "there is no entity 77"),
        (SetParam("guard", "sight", "far"), "Give it a number"),
        (SetParam("guard", "sight", float("nan")), "cannot be nan"),
        (Move(GUARD, (float("inf"), 0)), "not a place"),
        (Spawn("theif", (0, 0)), "Did you mean 'thief'?"),
        (Pilot(GUARD), "cannot be driven"),
        (Force(GUARD, "root/chaze", "success"), "Did you mean 'root/chase'?"),
    ],
)
def test_a_bad_edit_is_refused_and_costs_neither_the_state_nor_the_future(yard, edit, words):
    session = yard.open(ticks=9)
    before = digest_of(session.run)
    assert words in session.send(edit)
    session.take_notices()
    do(session, Seek(4))
    session.send(edit)
    session.run_until_idle()
    assert words in session.take_notices()[-1].text
    assert (session.status.last, digest_of(session.run)) == (9, before)


def test_a_running_generator_does_not_spoil_running_on(yard):
    code = """
        import bt_ai

        @bt_ai.action
        def count(agent):
            for agent.blackboard["n"] in range(200):
                yield
        """
    yard.with_leaves("count", code, "{n: 0}")
    session = yard.open(ticks=140)
    assert do(session, Seek(130), RunOn(), Step()).record_of(GUARD).blackboard == {"n": 130}


def test_a_leaf_that_cannot_be_repeated_is_warned_of(yard):
    code = """
        import itertools
        import bt_ai

        calls = itertools.count()

        @bt_ai.condition
        def is_early(agent):
            return next(calls) < 8
        """
    yard.with_leaves("{selector: [is_early, idle]}", code)
    session = do(yard.open(ticks=10), Seek(5), RunOn())
    assert "Tick 5 came out differently" in session.take_notices()[0].text


def test_a_blackboard_that_cannot_be_saved_still_goes_back_from_the_start(yard):
    code = """
        import bt_ai

        @bt_ai.action
        def hold(agent):
            agent.blackboard["thing"] = range(agent.blackboard["n"])
            agent.blackboard["n"] += 1
        """
    yard.with_leaves("hold", code, "{n: 0}")
    session = do(yard.open(ticks=130), Seek(125), RunOn())
    assert "a range is not plain data" in session.take_notices()[0].text
    assert session.record_of(GUARD).blackboard["thing"].text == "range(0, 124)"


def test_running_on_from_the_very_start_keeps_that_ticks_events(yard):
    session = yard.open("tailgunner", 2)
    events = do(session, Seek(0)).frame.events
    assert do(session, RunOn()).frame.events == events != []


def test_a_run_that_never_had_a_checkpoint_can_be_looked_back_on_but_not_changed(yard):
    simulation = Simulation.load("yard.yaml")
    simulation.entity(GUARD).blackboard["alarms"] = object()
    watch = Watch("distance(nearest(thief))", GUARD)
    session = do(LiveSession(simulation, watch_files=False), Step(9), Seek(5), SetWatch(watch))
    assert session.value(watch) == "96"
    assert "cannot be made again" in session.send(RunOn())


def test_the_run_shown_leaves_the_future_alone(yard):
    session = do(yard.open(ticks=70), Seek(30))
    assert (session.run_shown().world.tick, session.status.last) == (30, 70)


def test_an_agent_whose_tree_reads_the_keys_can_be_taken_over(yard):
    session = yard.open("heist", 1)
    thief = session.run.world.id[session.run.world.rows("thief")].item()
    assert do(session, Pilot(thief), Keys(thief, UP), Step()).frame.branch_of(thief) == "played"
