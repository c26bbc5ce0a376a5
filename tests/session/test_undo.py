"""Save points, pending edits, and values of expressions that are not watched."""

import pytest

from bt_ai.recording.store import Recording
from bt_ai.session.commands import (
    Breakpoint,
    CancelEdit,
    Move,
    Record,
    Reload,
    Remove,
    Restart,
    Restore,
    RunOn,
    Seek,
    SetBreakpoint,
    SetParam,
    SetValue,
    Step,
    Watch,
)
from support.sessions import GUARD, THIEF, digests, do, position


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
@pytest.mark.parametrize(
    "change", [Remove(THIEF), SetParam("guard", "sight", 5), RunOn(), Restart(7), Reload()]
)
def test_restoring_a_save_point_brings_back_the_future_and_can_be_redone(yard, engine, change):
    expected = digests(do(yard.open(ticks=150, engine=engine), SetValue(GUARD, "alarms", 9)), 5)
    session = do(yard.open(ticks=150, engine=engine), SetValue(GUARD, "alarms", 9), Seek(40))
    before = session.save_point()
    after = do(session, change, Step(3)).save_point()
    changed, last = digests(session, 5), session.status.last
    do(session, Restore(before))
    assert (session.status.tick, session.status.last) == (40, 150)
    assert do(session, Seek(150)).record_of(GUARD).blackboard == {"alarms": 9}
    assert digests(session, 5) == expected
    assert (digests(do(session, Restore(after)), 5), session.status.last) == (changed, last)


def test_files_that_are_put_back_do_not_count_as_a_new_save(yard):
    session = do(yard.open(ticks=80), Seek(20))
    point = session.save_point()
    yard.edit("guard.yaml", "name: rest", "name: doze")
    do(session, Reload())
    yard.edit("guard.yaml", "name: doze", "name: rest")
    do(session, Restore(point))
    assert not session._live._files.read()
    assert (session.status.last, session.frame.branch_of(GUARD)) == (80, "rest")


def test_a_recording_under_way_follows_an_undo(yard):
    session = do(yard.open(ticks=130), Record("a.btr"), Seek(70))
    point, place = session.save_point(), position(do(session, Seek(125)).frame, THIEF)
    do(session, Seek(70), Move(THIEF, (0, 0)), Step(100), Restore(point), Record(""))
    recording = Recording("a.btr")
    assert [frame.tick for frame in recording.history.frames()] == list(range(131))
    assert position(recording.history.frame(125), THIEF) == place
    recording.close()


def test_edits_of_a_former_future_are_listed_and_can_be_cancelled(yard):
    session = do(yard.open(ticks=10), SetValue(0, "mood", "sad"), Step(5), Remove(THIEF), Step())
    assert session.pending_edits == []
    do(session, Seek(3), RunOn())
    assert session.pending_edits == [(10, "set shared.mood to 'sad'"), (15, "remove thief 2")]
    frame = do(session, CancelEdit(1), Step(20)).frame
    assert (frame.shared, frame.row(THIEF), session.pending_edits) == ({"mood": "sad"}, 1, [])
    assert "no longer pending" in session.send(CancelEdit(0))


def test_an_expression_has_a_value_now_and_in_the_past_without_being_watched(yard):
    session, watch = yard.open(ticks=20), Watch("distance(nearest(thief)) + 1", GUARD)
    assert session.value(watch) == "81"
    do(session, Seek(5)).value(watch)
    session.run_until_idle()
    assert (session.value(watch), session.watches) == ("96", [])


def test_a_breakpoint_on_a_misspelt_event_gets_a_warning(yard):
    session = do(yard.open(), SetBreakpoint(Breakpoint("event", "alarm")))
    assert session.take_notices() == []
    (notice,) = do(session, SetBreakpoint(Breakpoint("event", "alarn"))).take_notices()
    assert (notice.level, "Did you mean 'alarm'?" in notice.text) == ("warning", True)


def test_a_broken_save_gives_its_faults_as_data(yard):
    session = yard.open()
    yard.edit("guard.yaml", "idle:", "idel:")
    session.send(Reload())
    (fault,) = session.status.load_faults
    assert fault.at.file.endswith("guard.yaml") and "idel" in fault.message


def test_an_edit_that_no_longer_applies_leaves_a_mark(yard):
    session = do(yard.open(ticks=10), Move(THIEF, (5, 5)), Step(), Seek(3), Remove(THIEF), Step(8))
    assert session.frame.edits == [
        "could not move agent 2 to (5, 5): there is no entity 2 at tick 10"
    ]
