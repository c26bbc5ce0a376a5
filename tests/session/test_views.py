from contextlib import closing

import numpy as np
import pytest

from bt_ai.render import strokes
from bt_ai.runtime.trace import FAILURE, INTERRUPTED, RUNNING, SUCCESS
from bt_ai.session import focus
from bt_ai.session.commands import (
    Reload,
    RunOn,
    SaveRecording,
    Seek,
    SetWatch,
    Step,
    TimeNodes,
    Watch,
)
from bt_ai.session.opening import open_session
from bt_ai.session.protocol import ASLEEP, NOT_TICKED, UNKNOWN
from bt_ai.session.timelines import dithering
from support.sessions import GUARD, THIEF, do

DISTANCE = Watch("distance(nearest(thief))", GUARD)


def whole_timeline(session, *arguments):
    while not (timeline := session.timeline(*arguments)).is_complete:
        pass
    return timeline


@pytest.mark.parametrize("ticks", [55, 200], ids=["newest ticks", "encoded ticks"])
def test_a_lane_tells_each_nodes_outcome_at_each_tick(yard, ticks):
    timeline = whole_timeline(yard.open(ticks=ticks), GUARD, 51, 53)
    assert timeline.lanes[[1, 2, 5]].tolist() == [
        [FAILURE, RUNNING, RUNNING],
        [NOT_TICKED, SUCCESS, NOT_TICKED],
        [RUNNING, INTERRUPTED, NOT_TICKED],
    ]
    assert timeline.branches.tolist() == [1, 0, 0]
    assert [(event.tick, event.name) for event in timeline.events] == [(52, "alarm")]


def test_lanes_follow_nodes_across_a_reload_and_end_where_the_past_was_changed(yard):
    session = yard.open(ticks=10)
    yard.edit("guard.yaml", "  selector:", "  selector:\n    - fail")
    do(session, Reload(), Step(100), Seek(12), RunOn())
    timeline = whole_timeline(session, GUARD, 10, 13)
    assert timeline.lanes[[1, 6]].tolist() == [
        [UNKNOWN, FAILURE, FAILURE, UNKNOWN],
        [RUNNING, RUNNING, RUNNING, UNKNOWN],
    ]
    assert timeline.marks == [(11, "reloaded the files")]


def test_an_agent_that_dithers_is_warned_of(yard):
    yard.edit("guard.yaml", "distance(nearest(thief)) < sight", "20 < tick < 50 and tick % 4 < 2")
    (dither,) = whole_timeline(yard.open(ticks=70), GUARD, 0, 70).dithers
    assert str(dither).startswith("dithers between rest and chase: 16 switches in ticks 21 to 50")


def test_a_spell_of_jitter_is_marked_once_where_it_begins(tmp_path):
    tree = "{face: '(900, 0 if tick % 4 < 2 and 100 < tick < 400 else 600)'}"
    (tmp_path / "a.yaml").write_text(f"agent: a\nuses: [steering]\ntree: {tree}", encoding="utf-8")
    (tmp_path / "s.yaml").write_text("scenario: s\nspawn: {agent: a.yaml, at: [9, 9]}", "utf-8")
    with closing(open_session(tmp_path / "s.yaml", watch_files=False)) as session:
        assert whole_timeline(do(session, Step(600)), 1, 0, 600).marks == [(1, "⚠ jitters")]
        assert whole_timeline(do(session, Seek(90), RunOn()), 1, 0, 600).marks == []


@pytest.mark.parametrize(
    "branches", [[0, 1, 2] * 20, ([0] * 30 + [1] * 30) * 6, [0, -1] * 20, [0, 1, 0, 1], []]
)
def test_a_round_of_three_a_slow_rhythm_and_a_moments_doubt_are_not_dithering(branches):
    assert dithering(np.array(branches, int), 0, "abc", 60) == []


def test_a_watch_is_plotted_from_now_on_and_filled_in_for_the_past(yard):
    session = do(yard.open(ticks=20), SetWatch(DISTANCE), Step(10))
    assert np.isnan(session.series(DISTANCE, 0, 30)[:20]).all()
    session.run_until_idle()
    assert session.series(DISTANCE, 0, 31)[:31] == pytest.approx(100 - np.arange(31))
    assert do(session, Seek(4)).value(DISTANCE) == "96"
    assert np.isnan(do(session, RunOn()).series(DISTANCE, 5, 30)).all()


def test_a_watch_that_is_no_number_is_shown_as_text_and_one_that_fails_says_why(yard):
    who, broken = Watch("nearest(thief)", GUARD), Watch("shared.mood - 1", GUARD)
    session = do(yard.open(ticks=2), SetWatch(who), SetWatch(broken))
    assert session.value(who) == "thief 2"
    assert session.value(broken).startswith("unknown: ")
    assert "Did you mean 'alarms'?" in session.send(SetWatch(Watch("alarmz", GUARD)))


def test_in_a_recording_a_watch_has_the_values_that_the_tree_saw(yard):
    do(yard.open(ticks=60), SaveRecording("yard.btr"))
    mixed = Watch("distance(nearest(thief)) - sight + alarms * 1000 + self.position[1]", GUARD)
    session = do(open_session("yard.btr"), SetWatch(mixed))
    yard.opened.append(session)
    assert (
        session.value(mixed)
        == "unknown: the tree did not test distance(nearest(thief)) in this tick"
    )
    session.series(mixed, 0, 60)
    session.run_until_idle()
    assert session.series(mixed, 51, 52) == pytest.approx([100, 1099])


def test_the_focus_has_the_target_the_vectors_the_radii_and_the_trail(yard):
    session = do(yard.open(ticks=200), Seek(70))
    found = session.focus(GUARD)
    assert [(aim.label, aim.entity) for aim in found.aims] == [("seek thief 2", THIEF)]
    assert found.aims[0].position == pytest.approx((170, 100))
    assert found.vectors["steering"] == pytest.approx((-30, 0))
    assert found.rings == [("sight 50", 50, 1, True)]
    assert tuple(found.trail[0, 0]) == (200, 100)
    assert tuple(found.trail[-1, 1]) == found.position
    drawn = {
        strokes.label: strokes.segments for strokes in focus.strokes(session.frame.scene, found)
    }
    assert np.hypot(*(drawn["sight 50"].reshape(-1, 2) - found.position).T) == pytest.approx(50)


def test_a_trail_does_not_cross_a_wrapped_world(yard):
    yard.edit("yard.yaml", "[1000, 400], edges: open", "[210, 400], edges: wrap")
    trail = yard.open(ticks=150).focus(THIEF).trail
    assert len(trail) == 149
    assert np.abs(trail[:, 1] - trail[:, 0]).max() == pytest.approx(1)


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
def test_the_profile_counts_each_nodes_outcomes_and_times_it_when_asked(yard, engine):
    session = yard.open(ticks=70, engine=engine)
    profile = session.profile("guard")
    assert profile[1] == (70, 19, 0, 51, 0, None)
    assert profile[5] == (51, 51, 0, 0, 1, None)
    profile = do(session, Seek(55), RunOn(), TimeNodes(), Step(3)).profile("guard")
    assert profile[1].calls == 58
    assert profile[4].seconds > 0 == profile[5].seconds


def test_a_branch_keeps_its_colour_when_another_is_added_ahead_of_it(yard):
    session = yard.open(ticks=1)
    before = strokes.branch_colours(session.frame.scene)
    yard.edit("guard.yaml", "    - name: chase", "    - {name: hide, fail: }\n    - name: chase")
    after = strokes.branch_colours(do(session, Reload()).frame.scene)
    assert after == before | {"hide": strokes.BRANCH_COLOURS[2]}


def test_sleep_is_told_apart_from_having_no_branch(yard):
    yard.edit("yard.yaml", "[200, 100]", "[200, 100], sleep: {beyond: 90, from: thief}")
    session = yard.open(ticks=70)
    assert session.timeline(GUARD, 1, 70).branches[[0, 20, 69]].tolist() == [ASLEEP, 1, 0]


def test_an_agent_with_params_of_its_own_goes_by_its_files_name(yard):
    yard.edit("yard.yaml", "spawn:", "spawn:\n  - {agent: guard.yaml, params: {sight: 9}}")
    frame = yard.open().frame
    assert frame.archetype_of(1) is not frame.archetype_of(2)
    assert [frame.label(1), frame.label(2)] == ["guard 1", "guard 2"]
