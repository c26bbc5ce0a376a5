"""A debugger attached to brains that a game ticks for itself."""

from types import SimpleNamespace

import pygame
import pytest

import bt_ai
from bt_ai.frames.frame import DETAILED_AGENTS
from bt_ai.runtime.brain import watchers_of
from bt_ai.session import commands
from bt_ai.session.commands import Breakpoint, SetBreakpoint
from bt_ai.session.opening import open_session
from support.link import step, until

COUNTER = """\
agent: counter
params: {limit: 5}
blackboard: {count: 0}
shared: {alarm: false}
tree:
  selector:
    - name: rest
      while: count >= limit
      sequence: [emit: tired, idle]
    - name: work
      set: {count: count + 1}
"""


def counters(*agents):
    tree, shared = bt_ai.loads(COUNTER, name="counter.yaml"), {}
    return [tree.brain(agent, shared=shared) for agent in agents or [None]]


def each(brains):
    return lambda: [brain.tick() for brain in list(brains)]


@pytest.fixture
def one(host):
    (brain,) = counters()
    game = host(brain, brain.tick)
    return brain, game, game.attach()


def test_a_step_is_exactly_that_many_of_the_games_ticks(one):
    brain, _, session = one
    assert (session.frame.tick, brain.ticks) == (1, 1)
    assert (step(session, 3).tick, brain.ticks) == (4, 4)
    assert session.record_of(1).blackboard == {"count": 4}


def test_why_is_what_the_brain_itself_says_now_and_said_then(one):
    brain, _, session = one
    step(session, 1)
    then = brain.why()
    step(session, 5)
    assert session.why(1) == brain.why() != then
    session.send(commands.Seek(2))
    assert session.why(1) == then
    assert brain.ticks == 7


def test_pause_halts_the_game_and_play_lets_it_go(host):
    (brain,) = counters()
    calls = []
    game = host(brain, brain.tick, hold=False, while_paused=lambda: calls.append(brain.ticks))
    session = game.attach()
    game.runs_on()
    session.send(commands.Pause())
    until(lambda: len(calls) > 5 and session.frame.tick == calls[0], session)
    assert set(calls) == {brain.ticks}
    session.send(commands.Play())
    game.runs_on()


@pytest.mark.parametrize(
    ("on", "what", "tick"),
    [("entry", "selector/rest/idle", 6), ("event", "tired", 6), ("expression", "count == 3", 3)],
)
def test_a_breakpoint_halts_the_game_on_the_very_tick(one, on, what, tick):
    brain, _, session = one
    assert session.send(SetBreakpoint(Breakpoint(on, what))) == ""
    session.send(commands.Play())
    stop = until(lambda: session.status.stop, session)
    assert (stop.reason, session.frame.tick, brain.ticks) == ("breakpoint", tick, tick)


def test_stepping_to_the_next_change_of_branch(one):
    brain, _, session = one
    session.send(commands.Select(1))
    session.send(commands.StepBranch())
    session.run_until_idle()
    assert (session.frame.branch_of(1), brain.ticks) == ("rest", 6)


def test_a_recording_of_an_attached_game_opens_and_explains_by_itself(one, tmp_path):
    brain, _, session = one
    session.send(commands.Record(str(tmp_path / "game.btr")))
    step(session, 7)
    session.send(commands.Record(""))
    recorded = open_session(str(tmp_path / "game.btr"))
    recorded.send(commands.Seek(8))
    assert recorded.why(1) == brain.why()
    assert recorded.timeline(1, 1, 8).branches.tolist() == [1, 1, 1, 1, 1, 0, 0, 0]
    recorded.close()


def test_values_and_params_can_be_edited_and_the_record_says_so(one):
    brain, _, session = one
    session.send(commands.SetValue(1, "count", 40))
    session.send(commands.SetValue(0, "alarm", True))
    session.send(commands.SetParam("counter", "limit", 99))
    frame = step(session)
    assert (brain.blackboard["count"], brain.shared["alarm"], brain.params["limit"]) == (
        41,
        True,
        99,
    )
    assert (frame.shared, frame.params) == ({"alarm": True}, {"counter": {"limit": 99}})
    assert len(frame.edits) == 3


def test_a_forced_result_ends_and_all_hooks_go_with_the_debugger(one):
    brain, game, session = one
    session.send(commands.Force(1, "selector/rest", "failure"))
    assert step(session, 9).branch_of(1) == "work"
    session.close()
    until(lambda: brain.branch == "rest" and not watchers_of(brain) and not game.link.attached)


def test_what_the_game_cannot_do_is_refused_with_the_reason(one):
    _, _, session = one
    assert "cannot be taken back" in session.cannot("rewind")
    assert session.send(commands.Move(1, (0, 0))) == session.cannot("move") != ""
    assert session.cannot("run") == session.cannot("edit") == ""


def test_an_exception_pauses_the_game_with_its_traceback_and_then_reaches_it(host):
    @bt_ai.action
    def stumble(agent, brain):
        return 1 / (3 - brain.ticks) != 0

    brain = bt_ai.loads("agent: a\ntree: stumble", leaves=[stumble]).brain()
    game = host(brain, brain.tick)
    session = game.attach()
    session.send(commands.Play())
    stop = until(lambda: session.status.stop, session)
    assert (stop.reason, stop.agent, brain.ticks, game.errors) == ("error", 1, 3, [])
    assert "ZeroDivisionError" in stop.traceback
    assert step(session).failure is None
    assert [type(error) for error in game.errors] == [bt_ai.TickError]


def test_loading_a_saved_game_does_not_cut_the_history(one):
    brain, _, session = one
    saved = brain.snapshot()
    step(session, 3)
    brain.restore(saved)
    assert (step(session).tick, brain.ticks, session.status.first) == (5, 2, 1)
    assert session.record_of(1).blackboard == {"count": 2}


def test_the_debugger_can_reload_a_games_file_and_is_told_of_a_broken_one(host, tmp_path):
    file = tmp_path / "counter.yaml"
    file.write_text(COUNTER, encoding="utf-8")
    brain = bt_ai.load(file).brain()
    session = host(brain, brain.tick).attach()
    for text in (COUNTER.replace("work", "labour"), COUNTER.replace("idle", "idel")):
        file.write_text(text, encoding="utf-8")
        session.send(commands.Reload())
        assert step(session).branch_of(1) == "labour"
    assert "Did you mean 'idle'?" in session.take_notices()[-1].text


@pytest.mark.parametrize("order", [list, reversed])
def test_a_tick_of_several_brains_is_one_tick_of_each(host, order):
    brains = counters(*"abc")
    session = host(brains, lambda: each(order(brains))()).attach()
    assert step(session, 2).tick == 3
    assert [brain.ticks for brain in brains] == [3, 3, 3]
    assert [session.record_of(id).blackboard["count"] for id in (1, 2, 3)] == [3, 3, 3]


def test_agents_come_and_go_with_the_games_own_collection(host):
    first, second, third = counters(*"abc")
    brains = {"a": first, "b": second}
    session = host(brains, each(brains.values())).attach()
    del brains["a"]
    brains["c"] = third
    assert step(session, 2).agents().tolist() == [2, 3]
    assert session.record_of(3).blackboard == {"count": 2}
    assert not watchers_of(first)


def test_a_brain_that_the_game_stops_ticking_holds_nothing_up(host):
    brains = counters(*"ab")
    ticking = list(brains)
    session = host(brains, each(ticking)).attach()
    ticking.pop()
    assert step(session, 3).tick == brains[0].ticks == 4
    assert (session.record_of(1).trace.tick, session.record_of(2).trace.tick) == (4, 1)


def test_one_file_loaded_for_each_agent_is_one_archetype_and_namesakes_stay_apart(host):
    brains = [*counters(), *counters(), bt_ai.loads("agent: counter\ntree: idle").brain()]
    frame = host(brains, each(brains)).attach().frame
    assert [frame.label(id) for id in (1, 2, 3)] == ["counter 1", "counter 2", "counter (2) 3"]


def test_a_game_that_is_not_ticking_still_shows_its_trees(host):
    (brain,) = counters()
    session = host(brain, lambda: None, hold=False).attach()
    assert session.frame.archetype_of(1).branches == ("rest", "work")
    brain.tick()
    assert until(lambda: session.record_of(1), session).blackboard == {"count": 1}


def test_agents_with_no_position_have_no_world(one):
    assert not one[2].frame.scene.has_world


def test_positions_are_found_where_games_keep_them(host):
    brains = counters(
        SimpleNamespace(position=pygame.Vector2(1, 2), heading=90),
        SimpleNamespace(rect=pygame.Rect(0, 0, 6, 8)),
        {"x": 5, "y": 6},
        SimpleNamespace(position="goalkeeper"),
    )
    walls = [pygame.Rect(0, 0, 1, 1), pygame.Rect(1, 0, 1, 1), [(0, 9), (9, 9)]]
    player = SimpleNamespace(pos=(7, 8))
    frame = host(brains, each(brains), size=(20, 10), walls=walls, others=[player]).attach().frame
    columns = frame.columns
    assert (frame.scene.has_world, frame.scene.size, len(frame.walls)) == (True, (20, 10), 7)
    assert columns["position"][columns["present"]].tolist() == [[1, 2], [3, 4], [5, 6], [7, 8]]
    assert (columns["heading"][0], columns["radius"][1]) == (90, 3)


def test_a_position_function_that_raises_troubles_only_the_debugger(host):
    (brain,) = counters()
    game = host(brain, brain.tick, hold=False, position=lambda agent: agent.place)
    session = game.attach()
    (notice,) = until(session.take_notices, session)
    assert "no attribute 'place'" in notice.text
    assert game.runs_on() and not game.errors


@pytest.mark.parametrize(
    ("served", "options", "words"),
    [
        (bt_ai.loads(COUNTER), {}, "Give the brains that tree.brain"),
        ("guard.yaml", {}, "a str cannot be served"),
        ([], {"port": "80"}, "port= must be"),
        ([], {"size": 5}, "size= must be"),
        ([], {"walls": [(0, 0, 1, 1)]}, "walls= must be"),
        ([], {"position": (1, 2)}, "position= must be a function"),
    ],
)
def test_a_wrong_call_of_serve_says_what_is_wanted(served, options, words):
    with pytest.raises(bt_ai.UsageError, match=words):
        bt_ai.serve(served, **options)


def test_a_debugger_that_comes_late_has_the_games_own_tick_and_time(host):
    (brain,) = counters()
    for _ in range(40):
        brain.tick(0.25)
    frame = step(host(brain, lambda: brain.tick(0.25)).attach())
    assert (frame.tick, frame.time, frame.scene.rate) == (42, 10.5, 4)


def test_an_edit_to_a_paused_game_shows_at_once_and_a_senseless_one_is_refused(one):
    brain, _, session = one
    session.send(commands.SetValue(1, "count", 40))
    session.send(commands.SetParam("counter", "limit", "lots"))
    session.run_until_idle()
    assert (session.frame.tick, session.record_of(1).blackboard) == (1, {"count": 40})
    assert (brain.params["limit"], session.status.playing) == (5, False)
    assert "Give it a number" in session.take_notices()[-1].text


def test_in_a_crowd_of_brains_record_is_sent_for_the_one_selected(host):
    brains = counters(*range(DETAILED_AGENTS + 1))
    session = host(brains, each(brains)).attach()
    session.send(commands.Select(77))
    frame = step(session)
    assert (len(frame.agents()), list(frame.records)) == (len(brains), [77])
    session.send(SetBreakpoint(Breakpoint("entry", "selector/rest")))
    assert step(session, 50).tick == 6
