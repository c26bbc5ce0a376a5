import numpy as np
import pytest

from bt_ai import Simulation
from bt_ai.frames.frame import DETAILED_AGENTS
from bt_ai.render.strokes import overlay_strokes
from bt_ai.runtime.trace import RUNNING
from bt_ai.session.commands import Breakpoint, RunOn, Seek, Select, SetBreakpoint, Step
from bt_ai.session.protocol import UNKNOWN
from bt_ai.simulation.digest import digest as digest_of
from support.sessions import GUARD, do

FAR_GUARD = 400


@pytest.fixture
def crowd(yard):
    """The first guard and the thief are as ever, and 600 more guards stand out of sight."""
    more = "  - {agent: guard.yaml, count: 600, area: [600, 0, 900, 400]}\n"
    yard.edit("yard.yaml", "speed: 60}\n", f"speed: 60}}\n{more}")
    return yard


def test_record_is_kept_for_all_up_to_the_stated_count_and_then_only_for_the_watched(yard):
    assert len(yard.open(ticks=1, set={"guard.count": DETAILED_AGENTS - 1}).frame.records) == 500
    session = yard.open(ticks=1, engine="crowd", set={"guard.count": DETAILED_AGENTS})
    assert list(session.frame.records) == []
    assert list(do(session, Select(7), Step()).frame.records) == [7]


@pytest.mark.parametrize("every", [1, 4])
def test_why_is_worked_out_again_for_one_who_was_not_watched(crowd, every):
    crowd.edit("yard.yaml", "agent: guard.yaml,", f"agent: guard.yaml, think_every: {every},")
    session = crowd.open(ticks=130, engine="crowd")
    plain = Simulation.load("yard.yaml", engine="crowd")
    for tick in (60, 120, 121):
        plain.step(tick - plain.tick)
        assert do(session, Seek(tick)).why(FAR_GUARD).startswith("Re-simulating guard 400")
        session.run_until_idle()
        assert session.why(FAR_GUARD) == plain.entity(FAR_GUARD).why()
    assert session.run.world.tick == 130


@pytest.mark.parametrize(
    "point",
    [
        Breakpoint("entry", "chase"),
        Breakpoint("entry", "chase", GUARD),
        Breakpoint("success", "emit"),
        Breakpoint("interruption", "rest"),
        Breakpoint("event", "alarm"),
        Breakpoint("expression", "alarms == 1", kind="guard"),
    ],
)
def test_a_breakpoint_finds_one_in_a_crowd_live_and_in_replay(crowd, point):
    session = do(crowd.open(ticks=45, engine="crowd"), SetBreakpoint(point))
    for _ in range(2):
        status = do(session, Step(15)).status
        assert (status.tick, status.selected) == (52, GUARD)
        session.why(GUARD)
        session.run_until_idle()
        assert "chase is running" in session.why(GUARD)
        do(session, Step(2), Seek(45))


@pytest.mark.soak
def test_in_a_large_crowd_only_the_watched_have_their_vectors(yard):
    session = yard.open("boids", engine="crowd", set={"boid.count": 5001, "world.size": [2e3, 2e3]})
    do(session, Select(7), Step(4), Seek(1))
    assert [set(session.focus(id).vectors) for id in (7, 8)] == [{"velocity", "steering"}, set()]
    drawn = [list(overlay_strokes(session.frame.scene, session.frame, id)) for id in (7, 8)]
    assert len(drawn[0]) > len(drawn[1])


def test_without_record_the_timeline_still_has_the_branches(crowd):
    lanes = crowd.open(ticks=53, engine="crowd").timeline(GUARD, 51, 52).lanes
    assert lanes[[1, 5]].tolist() == [[UNKNOWN, RUNNING], [RUNNING, UNKNOWN]]


def test_history_stays_within_its_budget_and_remakes_the_frames_that_it_gave_up(yard):
    budget = 3_000_000
    options = {"engine": "crowd", "set": {"thief.count": 3000, "guard.count": 0}}
    session = yard.open(ticks=40, memory=budget, **options)
    early, digest = session.frame.columns["position"], digest_of(do(session, Step()).run)
    for _ in range(40):
        assert do(session, Step(10)).status.memory <= budget
    assert session._source.history.first > 100
    assert np.array_equal(do(session, Seek(40)).frame.columns["position"], early)
    assert digest_of(do(session, RunOn(), Step()).run) == digest


def test_when_checkpoints_too_outgrow_the_budget_the_oldest_ticks_are_forgotten(yard):
    options = {"engine": "crowd", "set": {"thief.count": 6000, "guard.count": 0}}
    session = yard.open(ticks=400, memory=300_000, **options)
    first = session.status.first
    assert 0 < first < 400
    assert session.status.memory <= 300_000
    assert do(session, Seek(0), RunOn()).status.last == first
