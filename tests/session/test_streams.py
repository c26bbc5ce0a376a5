import json

import pytest

from bt_ai import Simulation
from bt_ai.capture.simulations import RunCapture
from bt_ai.declarations.types import EntityRef
from bt_ai.frames.packing import FormatError
from bt_ai.session import commands
from bt_ai.session.commands import Breakpoint, Pause, Play, Seek, SetValue, Speed, Step
from bt_ai.session.protocol import UNKNOWN, Stop
from bt_ai.session.remote_source import RemoteSource
from bt_ai.session.session import DebugSession
from bt_ai.session.wire import command_from_plain, command_to_plain
from bt_ai.simulation.simulation import run_of
from support.sessions import GUARD, do, update_until


class Host:
    def __init__(self):
        self.simulation, self.asked = Simulation.load("yard.yaml"), []
        self.capture = RunCapture(run_of(self.simulation))
        cannot = {"rewind": "The game keeps its own world."}
        self.source = RemoteSource(self.capture.frame(), self.asked.append, cannot)
        self.session = DebugSession(self.source)

    def send(self, frames, every=1):
        for _ in range(frames):
            self.simulation.step(every)
            self.source.receive(self.capture.frame())
        return self.session


def test_it_follows_the_host_until_the_user_looks_back(yard):
    host = Host()
    session = host.send(10)
    assert (session.status.tick, session.status.playing) == (10, True)
    do(session, Seek(4))
    assert (host.send(2).status.tick, session.status.last, host.asked) == (4, 12, [Pause()])


def test_replay_hands_over_to_the_host_at_the_newest_tick(yard):
    host = Host()
    session = host.send(10)
    host.source.game_paused()
    do(session, Seek(7), Step(), Speed(1000), Play())
    assert host.asked == []
    update_until(session, lambda: host.asked)
    assert (host.asked, host.send(1).status.tick) == ([Play()], 11)


def test_an_edit_is_passed_on_only_from_the_newest_tick(yard):
    host, edit = Host(), SetValue(GUARD, "alarms", 3)
    session = do(host.send(5), edit)
    host.source.game_paused()
    assert "The game keeps its own world" in do(session, Step(-1)).send(edit)
    assert host.asked == [edit]


def test_a_stop_in_the_host_is_shown_with_its_agent(yard):
    host = Host()
    session = do(host.send(5), Seek(1))
    host.source.game_paused(Stop("breakpoint", "there", GUARD))
    assert (session.status.tick, session.status.selected) == (5, GUARD)


def test_gaps_are_stepped_over_and_unknown_in_the_timeline(yard):
    session = do(Host().send(70, every=3), Seek(7))
    assert [session.status.tick, do(session, Step()).status.tick] == [6, 9]
    assert session.timeline(GUARD, 6, 9).lanes[0].tolist() == [0, UNKNOWN, UNKNOWN, 0]


def test_a_host_that_goes_back_in_time_cuts_the_history(yard):
    host = Host()
    host.send(3)
    snapshot = host.simulation.snapshot()
    host.send(80)
    host.simulation.restore(snapshot)
    assert (host.send(1).status.tick, host.session.status.last) == (4, 4)


def test_the_history_outlives_the_host(yard):
    host = Host()
    host.send(5)
    host.source.game_gone("The game has gone.")
    assert do(host.session, Seek(2), Step(9)).status.stop.message == "The game has gone."
    assert (host.session.status.tick, host.asked) == (5, [])


@pytest.mark.parametrize(
    "command",
    [
        Speed(float("inf")),
        SetValue(1, "friends", [EntityRef(2, "thief"), (1.5, 2), {"a": None}]),
        commands.Move(1, (2.0, 3.0)),
        commands.Force(1, "a/b", "failure"),
        commands.Force(1, "a/b", None),
        commands.SetBreakpoint(Breakpoint("event", "hit", kind="tank"), False),
        commands.SetWatch(commands.Watch("hp", 3)),
    ],
)
def test_a_command_survives_json(command):
    text = json.dumps(command_to_plain(command), allow_nan=False)
    assert command_from_plain(json.loads(text)) == command


@pytest.mark.parametrize(
    "plain",
    [
        None,
        {"command": "dataclass"},
        {"command": "Breakpoint", "on": "event", "what": "x"},
        {"command": "Seek"},
        {"command": "Seek", "tick": "3"},
        {"command": "Select", "agent": 10**30},
        {"command": "Move", "agent": 1, "position": [1, 2, 3]},
        {"command": "Force", "agent": 1, "path": "a", "result": "maybe"},
    ],
)
def test_what_is_no_command_is_refused(plain):
    with pytest.raises(FormatError):
        command_from_plain(plain)
