import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path, PureWindowsPath

import pytest

import bt_ai
from bt_ai import Simulation
from bt_ai.capture.buffer import FrameBuffer, recording_to
from bt_ai.frames.explain import why_at
from bt_ai.recording import history
from bt_ai.recording.store import Recording, RecordingError, RecordingWriter, uri_of
from bt_ai.session.commands import Record, Remove, SaveRecording, Seek, SetValue, Step
from bt_ai.session.opening import open_session
from bt_ai.simulation.simulation import run_of
from support.sessions import GUARD, THIEF, do, position

SAMPLE = Path(__file__).with_name("yard-v1.btr")


def frames_in(path):
    with closing(Recording(path)) as recording:
        return list(recording.history.frames())


@pytest.mark.parametrize("sample", [SAMPLE, SAMPLE.with_name("yard-crowd-v1.btr")])
def test_the_version_1_sample_opens(sample, tmp_path):
    with closing(open_session(shutil.copy(sample, tmp_path))) as session:
        do(session, Seek(52))
        assert (session.status.first, session.status.last) == (0, 70)
        assert session.why(GUARD, 1) == (
            "chase is running: distance(nearest(thief)) was 49, below sight 50 (guard.yaml:11)"
        )
        assert repr(session.record_of(GUARD).orders[0].arguments) == "{'target': <thief 2>}"
        assert (session.record_of(GUARD).blackboard, session.frame.shared) == (
            {"alarms": 1},
            {"mood": "calm"},
        )
        assert (position(session.frame, THIEF), session.frame.events[0].name) == (
            (152, 100),
            "alarm",
        )
        assert session.frame.metrics == {"alarm": 1}
        assert "# how far it sees" in session.source("guard.yaml")


def test_a_recording_opens_without_its_files_and_runs_no_code(yard):
    code = """
        import pathlib
        import bt_ai

        pathlib.Path("ran").touch()

        @bt_ai.sense
        def hunger(agent) -> float:
            return 7
        """
    yard.with_leaves("{check: hunger > 9}", code)
    do(yard.open(ticks=3), SaveRecording("yard.btr"))
    for name in ("ran", "guard.yaml", "yard.yaml"):
        Path(name).unlink()
    with closing(open_session("yard.btr")) as session:
        assert "hunger was 7, not above 9" in do(session, Step(9)).why(GUARD)
        assert session.status.stop.reason == "end"
        assert "holds no code" in session.send(SetValue(GUARD, "a", 1))
        assert "that is open" in session.send(SaveRecording("yard.btr"))
    assert not Path("ran").exists()


def test_a_file_being_recorded_follows_a_change_of_the_past(yard):
    session = do(yard.open(ticks=10), Record("yard.btr"), Step(190), Seek(80), Remove(THIEF))
    do(session, Step(20), Record(""))
    frames = frames_in("yard.btr")
    assert [frame.tick for frame in frames] == list(range(101))
    assert [frame.tick for frame in frames if frame.row(THIEF) < 0] == list(range(81, 101))
    assert frames[81].edits == ("removed thief 2",)


def test_a_slow_run_is_written_every_so_often(yard, monkeypatch):
    simulation, clock = Simulation.load("yard.yaml"), [0.0]
    monkeypatch.setattr(history.time, "monotonic", lambda: clock[0])
    with recording_to(run_of(simulation), Path("yard.btr")):
        for _ in range(9):
            clock[0] += 0.3
            simulation.step()
            assert frames_in("yard.btr")[-1].tick >= simulation.tick - 2


def test_a_killed_run_leaves_a_readable_file(yard):
    command = [sys.executable, "-m", "bt_ai", "run", "yard.yaml", "--ticks", "9999999"]
    last, deadline = 0, time.monotonic() + 120
    with subprocess.Popen([*command, "--record", "yard.btr"]) as process:
        try:
            while last < 200 and time.monotonic() < deadline:
                with suppress(RecordingError), closing(Recording("yard.btr")) as recording:
                    last = recording.history.last
                time.sleep(0.02)
        finally:
            process.kill()
    ticks = [frame.tick for frame in frames_in("yard.btr")]
    assert ticks == list(range(len(ticks)))
    assert ticks[-1] >= last >= 200


def test_a_kill_in_the_middle_of_a_write_loses_only_that_write(yard):
    shutil.copy(SAMPLE, "live.btr")
    with closing(sqlite3.connect("live.btr")) as database:
        database.execute("PRAGMA cache_size = 1")
        database.execute("UPDATE reels SET data = zeroblob(200000)")
        for suffix in ("", "-journal"):
            shutil.copy(f"live.btr{suffix}", f"killed.btr{suffix}")
    assert Path("killed.btr").read_bytes() != SAMPLE.read_bytes()
    assert len(frames_in("killed.btr")) == 71


def test_a_full_disk_stops_the_recording_but_not_the_session(yard):
    session = do(yard.open(), Record("yard.btr"))
    session._saver._writer._database.execute("PRAGMA max_page_count = 4")
    session.send(Step(900))
    session.run_until_idle()
    session.update()
    last = frames_in("yard.btr")[-1].tick
    assert (session.status.tick, session.status.recording) == (900, "")
    assert 0 < last < 800
    assert f"disk is full. It is whole up to tick {last}." in session.take_notices()[-1].text


def test_a_recording_stops_at_its_size_limit(yard):
    simulation = Simulation.load("yard.yaml")
    buffer = FrameBuffer.of_run(run_of(simulation))
    buffer.history.sink = recorder = RecordingWriter(Path("yard.btr"), (), most_bytes=8000)
    simulation.step(400)
    recorder.close()
    assert "largest size" in recorder.failure
    assert 0 < len(frames_in("yard.btr")) < 400


def with_sql(statement):
    def change(path):
        with closing(sqlite3.connect(path)) as database:
            database.executescript(statement)

    return change


def with_bytes(change):
    return lambda path: path.write_bytes(change(path.read_bytes()))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (Path.unlink, "cannot read"),
        (with_bytes(lambda data: b""), "is empty or cut short"),
        (with_bytes(lambda data: data[:50]), "is empty or cut short"),
        (with_bytes(lambda data: data[:5000]), "damaged or cut short"),
        (with_bytes(lambda data: data[:-300]), "damaged or cut short"),
        (with_bytes(lambda data: b"agent: tank\n" * 99), "not a bt-ai recording"),
        (with_sql("PRAGMA application_id = 7"), "not a bt-ai recording"),
        (with_sql("PRAGMA user_version = 3"), "format version 3.*Upgrade"),
        (with_sql("UPDATE reels SET data = zeroblob(99)"), "checksum"),
        (with_sql("UPDATE reels SET stage = 9"), "missing"),
        (with_sql("UPDATE reels SET last = 'x'"), "out of order"),
        (with_sql("UPDATE reels SET last = 999 WHERE last = 70"), "not where they should be"),
        (with_sql("DELETE FROM reels"), "no ticks"),
        (with_sql("DROP TABLE reels; CREATE VIEW reels AS SELECT 1"), "not a recording's"),
    ],
)
def test_a_bad_file_gets_a_clear_error(tmp_path, spoil, words):
    path = Path(shutil.copy(SAMPLE, tmp_path))
    spoil(path)
    with pytest.raises(bt_ai.Error, match=words):
        frames_in(path)


def test_damage_further_on_is_told_and_the_rest_can_still_be_seen(tmp_path):
    path = Path(shutil.copy(SAMPLE, tmp_path))
    with_sql("UPDATE reels SET crc = 0 WHERE last = 70")(path)
    with closing(open_session(path)) as session:
        assert "checksum" in session.send(Seek(70))
        assert session.timeline(GUARD, 0, 70).branches[52] == 0
        assert session.profile("guard")[0].calls > 0
        assert session.send(Seek(52)) == ""


def test_a_buffer_of_a_lone_brain_keeps_its_latest_ticks(tmp_path):
    text = "{agent: a, blackboard: {n: 0}, tree: {sequence: [{set: {n: n + 1}}, {check: n < 0}]}}"
    brain = bt_ai.loads(text).brain()
    buffer = FrameBuffer.of_brain(brain, budget=5_000)
    for _ in range(630):
        brain.tick()
    buffer.detach()
    brain.tick()
    buffer.save(tmp_path / "a.btr")
    frames = frames_in(tmp_path / "a.btr")
    assert 0 < frames[0].tick < frames[-1].tick == 630
    assert "n was 630, not below 0" in why_at(frames[-1], 1, "check")


def test_a_windows_share_is_named_with_no_authority():
    share = PureWindowsPath(r"\\srv\share\my runs\a.btr")
    assert uri_of(share) == "file:////srv/share/my%20runs/a.btr?mode=rw"
    assert uri_of(PureWindowsPath(r"C:\a#1.btr")) == "file:///C:/a%231.btr?mode=rw"


def test_a_recording_that_windows_holds_open_is_told_as_that_and_left_whole(yard, monkeypatch):
    def refuse(draft, target):
        error = PermissionError(13, "Access is denied")
        error.winerror = 5
        raise error

    session = do(yard.open(ticks=3), SaveRecording("a.btr"), Step())
    monkeypatch.setattr(Path, "replace", refuse)
    assert "If it is open in a debugger, close it" in session.send(SaveRecording("a.btr"))
    assert len(frames_in("a.btr")) == 4
