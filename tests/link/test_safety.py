"""The link is safe to leave on. Each test calls only the server that it started, on loopback."""

import json
import os
import random
import signal
import socket
import stat
import struct
import sys
import threading
from contextlib import ExitStack, suppress

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.server import serve

import bt_ai
from bt_ai.link import channel, listener, messages, tokens
from bt_ai.link.attaching import attach
from bt_ai.session import commands
from bt_ai.session.wire import command_to_plain
from support.link import DEADLINE, paused, port_of, program, step, until

TREE = "agent: a\nparams: {p: 1}\nblackboard: {n: 0}\ntree: {set: {n: tick}}"
DEBUGGER = """
import sys
from bt_ai.link.attaching import attach
from bt_ai.session.commands import Step
session = attach(int(sys.argv[1]))
session.send(Step(1))
session.run_until_idle()
print("paused", flush=True)
sys.stdin.read()
"""
GAME = f"""
import bt_ai
brain = bt_ai.loads({TREE!r}).brain()
link = bt_ai.serve(brain)
print("--attach", link.port, flush=True)
link.wait_for_debugger()
for _ in range(20):
    brain.tick()
"""
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


@pytest.fixture
def game(host):
    brain = bt_ai.loads(TREE).brain()
    game = host(brain, brain.tick, hold=False)
    yield game
    assert game.runs_on() and not game.errors


def command(sent):
    return messages.write("command", command=command_to_plain(sent))


def hear(connection, words):
    """Reads on as a debugger does, up to a message that holds these words."""
    while words not in (message := str(connection.recv(DEADLINE))):
        if message == messages.write("ask"):
            connection.send(messages.write("ready"))


def is_dropped(connection):
    with pytest.raises(ConnectionClosed):
        while True:
            connection.recv(DEADLINE)
    return True


def still_serves(game):
    until(lambda: not game.link.attached)
    session = game.attach()
    frame = step(session)
    session.close()
    return frame.tick > 0


def test_it_listens_on_loopback_only(game):
    assert game.link._listener._socket.getsockname() == ("127.0.0.1", game.link.port)


@posix_only
def test_the_token_is_its_users_alone_whatever_the_umask_and_goes_with_the_link(token_folder):
    before = os.umask(0)
    try:
        link = bt_ai.serve([])
    finally:
        os.umask(before)
    with link, bt_ai.serve([]) as other:
        modes = [stat.S_IMODE(p.stat().st_mode) for p in (token_folder, tokens.path_of(link.port))]
        assert modes == [0o700, 0o600]
        assert tokens.find(link.port) != tokens.find(other.port)
    assert not list(token_folder.iterdir())
    with pytest.raises(bt_ai.Error, match=f"no program of yours is serving on port {link.port}"):
        attach(link.port)


def test_an_old_token_is_cleared_away_only_if_its_game_has_gone(game):
    with bt_ai.serve([]) as gone:
        pass
    files = [tokens.path_of(port) for port in (game.link.port, gone.port)]
    files[1].write_text("left", encoding="ascii")
    for file in files:
        os.utime(file, (0, 0))
    bt_ai.serve([]).close()
    assert [file.exists() for file in files] == [True, False]


def test_a_taken_port_and_an_unusable_folder_are_clear_errors(game, monkeypatch):
    with pytest.raises(bt_ai.UsageError, match="cannot listen on port"):
        bt_ai.serve([], port=game.link.port)
    monkeypatch.setenv("BT_AI_LINK_DIR", str(tokens.path_of(game.link.port)))
    with pytest.raises(bt_ai.UsageError, match="Set BT_AI_LINK_DIR"):
        bt_ai.serve([])


def test_a_wrong_token_is_refused(game):
    file = tokens.path_of(game.link.port)
    file.write_text(tokens.find(game.link.port)[:-1], encoding="ascii")
    with pytest.raises(bt_ai.Error, match="refused the token"):
        game.attach()
    assert not game.link.attached


@pytest.mark.parametrize(
    ("options", "status"),
    [({"token": ""}, 401), ({"origin": "http://localhost"}, 403), ({"path": "/bt-ai/99"}, 426)],
)
def test_no_token_a_web_page_and_another_version_are_refused(game, options, status):
    with pytest.raises(InvalidStatus) as refusal, game.call(**options):
        pass
    assert refusal.value.response.status_code == status


def test_a_second_debugger_is_refused_until_the_first_has_gone(game):
    first = game.attach()
    with pytest.raises(bt_ai.Error, match="another debugger is attached"):
        game.attach()
    first.close()
    assert still_serves(game)


def test_the_debugger_ignores_proxy_settings(game, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for name in ("ws_proxy", "http_proxy", "https_proxy", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        assert still_serves(game)


def test_rubbish_on_the_port_is_ignored_in_silence(game, capfd, caplog):
    chance = random.Random(1)
    long_header = b"GET / HTTP/1.1\r\nAuthorization: " + b"\xff" * 100_000
    for rubbish in (b"", b"GET / HTTP/1.1\r\n\r\n", long_header, chance.randbytes(300_000)):
        with socket.create_connection(("127.0.0.1", game.link.port)) as stranger, suppress(OSError):
            stranger.sendall(rubbish)
            stranger.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    assert still_serves(game)
    assert capfd.readouterr().err == caplog.text == ""


def test_silent_strangers_are_dropped_oldest_first_and_never_crowd_out_a_debugger(
    game, monkeypatch
):
    monkeypatch.setattr(listener, "CONNECTIONS", 3)
    session = game.attach()
    with ExitStack() as stack:
        address = ("127.0.0.1", game.link.port)
        strangers = [stack.enter_context(socket.create_connection(address)) for _ in range(6)]
        strangers[0].settimeout(listener.PATIENCE / 2)
        with suppress(ConnectionResetError):
            assert strangers[0].recv(1) == b""
        assert step(session).tick > 0
        session.close()
        assert still_serves(game)


@pytest.mark.parametrize(
    "message",
    [
        "hello",
        b"\x80\x04binary",
        "[" * 50_000,
        '{"is": "command", "command": {"command": "dataclass"}}',
        '{"is": "command", "pad": "' + "x" * messages.COMMAND_BYTES + '"}',
    ],
    ids=["not JSON", "binary", "deep", "no such command", "too long"],
)
def test_a_debugger_that_talks_nonsense_is_dropped_and_its_pause_ends(game, message):
    with game.call() as debugger:
        debugger.send(command(commands.Pause()))
        hear(debugger, '"paused"')
        debugger.send(message)
        assert is_dropped(debugger)
    assert game.runs_on() and still_serves(game)


def test_no_command_can_make_the_game_write_a_file(game, tmp_path):
    target = str(tmp_path / "made")
    with game.call() as debugger:
        for sent in (
            commands.Record(target),
            commands.SaveRecording(target),
            commands.Restart(),
        ):
            debugger.send(command(sent))
            hear(debugger, '"error"')
    assert not os.path.lexists(target)


def test_a_debugger_that_reads_nothing_neither_holds_the_game_nor_fills_its_memory(
    game, monkeypatch
):
    monkeypatch.setattr(channel, "WAITING_BYTES", 20_000)
    session = game.attach()
    waiting = game.link._game.control._debugger
    until(lambda: waiting._has_dropped)
    assert game.runs_on() and len(waiting._frames) < 10
    assert step(session).tick == game.ticks
    assert any("some ticks are missed" in notice.text for notice in session.take_notices())
    session.close()


def test_a_flood_of_commands_does_not_hold_the_game(game):
    with game.call() as debugger:
        until(lambda: game.link.attached)
        waiting, start = game.link._game.control._debugger.commands, game.ticks
        while game.ticks < start + 20:
            debugger.send(command(commands.SetValue(1, "no such key", "x" * 5000)))
            assert len(waiting) <= channel.WAITING_COMMANDS
    assert still_serves(game)


@pytest.mark.parametrize("fate", ["SIGKILL", pytest.param("SIGSTOP", marks=posix_only)])
def test_a_paused_game_runs_on_when_its_debugger_is_killed_or_freezes(host, monkeypatch, fate):
    if fate == "SIGSTOP":
        monkeypatch.setattr(listener, "PATIENCE", 5.0)
    brain, pauses = bt_ai.loads(TREE).brain(), []
    game = host(brain, brain.tick, hold=False, while_paused=lambda: pauses.append(brain.ticks))
    with program("-c", DEBUGGER, game.link.port) as debugger:
        assert debugger.stdout.readline() == "paused\n"
        assert set(until(lambda: pauses)) == {brain.ticks}
        debugger.send_signal(getattr(signal, fate, signal.SIGTERM))
        assert game.runs_on() and still_serves(game)


def test_when_the_game_is_killed_the_debugger_says_so_and_keeps_the_history():
    with program("-c", GAME) as process:
        port = port_of(process)
        session = attach(port)
        paused(session)
        step(session, 4)
        process.kill()
        assert "The game has gone" in until(lambda: session.status.stop, session).message
    assert session.send(commands.Seek(3)) == ""
    assert session.record_of(1).blackboard == {"n": 3}
    assert "The game has gone" in session.send(commands.SetValue(1, "n", 0))
    session.close()
    with pytest.raises(bt_ai.Error, match="has ended"):
        attach(port)


def test_a_program_that_ends_sends_its_last_ticks_and_takes_its_token(token_folder):
    with program("-c", GAME) as process:
        session = attach(port_of(process))
        paused(session)
        session.send(commands.Play())
        assert process.wait(DEADLINE) == 0
    until(lambda: session.status.stop, session)
    assert (session.status.last, list(token_folder.iterdir())) == (20, [])
    session.close()


def mangled(plain, chance):
    """The same plain data with one part changed."""
    if isinstance(plain, dict) and plain and chance.random() < 0.85:
        key = chance.choice(list(plain))
        return plain | {key: mangled(plain[key], chance)}
    odd = [
        None,
        True,
        -1,
        0,
        1,
        2**52,
        1e308,
        "",
        "n",
        "9**9**9",
        "\ud800",
        [],
        [[1]],
        {"$set": [[]]},
    ]
    return chance.choice([*odd, {"$float": "nan"}, {"$entity": 7, "kind": ""}, {"$array": [1, []]}])


def test_fuzzed_commands_never_harm_the_game(game):
    chance = random.Random(7)
    samples = [
        commands.Step(2),
        commands.StepBranch(),
        commands.Select(1),
        commands.SetValue(1, "n", 1),
        commands.SetParam("a", "p", 2),
        commands.Force(1, "set", "failure"),
        commands.Move(1, (1.0, 2.0)),
        commands.SetBreakpoint(commands.Breakpoint("expression", "n > 3")),
        commands.SetBreakpoint(commands.Breakpoint("entry", "set", 1)),
    ]
    outcomes = set()
    for _ in range(100):
        until(lambda: not game.link.attached)
        plain = mangled(command_to_plain(chance.choice(samples)), chance)
        with game.call() as debugger:
            debugger.send(messages.write("command", command=plain))
            try:
                hear(debugger, '"obeyed":1')
                outcomes.add("answered")
            except ConnectionClosed:
                outcomes.add("dropped")
    assert outcomes == {"answered", "dropped"}
    assert still_serves(game)


def test_a_fuzzed_host_gives_the_debugger_only_our_own_errors(game):
    with game.call() as debugger:
        debugger.send(command(commands.Pause()))
        honest = [debugger.recv(DEADLINE) for _ in range(3)]
    stop = ["breakpoint", "here", 1, 0, ""]
    honest += [messages.write("notice", level="info", text="hello")]
    honest += [messages.write("state", state="paused", obeyed=0, stop=stop)]
    chance, outcomes = random.Random(11), set()

    def lie(connection):
        said = list(honest)
        place = chance.randrange(len(said))
        if isinstance(said[place], str):
            said[place] = json.dumps(mangled(json.loads(said[place]), chance))
        else:
            at = chance.randrange(len(said[place]))
            said[place] = said[place][:at] + chance.randbytes(2) + said[place][at + 2 :]
        with suppress(ConnectionClosed):
            for message in said:
                connection.send(message)

    with serve(lie, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        port = server.socket.getsockname()[1]
        tokens.issue(port)
        for _ in range(80):
            try:
                session = attach(port)
            except bt_ai.Error:
                outcomes.add("refused")
                continue
            outcomes.add(until(lambda s=session: s.cannot("run"), session)[:12])
            session.close()
    assert outcomes == {"refused", "The game has", "The link was"}


@posix_only
def test_a_forked_child_is_never_paused_and_leaves_its_parents_link_alone():
    forking = GAME.replace(
        "for _ in range(20):",
        "if (child := os.fork()) == 0:\n    brain.tick()\n    raise SystemExit\n"
        "os.waitpid(child, 0)\nfor _ in range(20):",
    )
    with program("-W", "ignore", "-c", f"import os\n{forking}") as process:
        port = port_of(process)
        session = attach(port)
        paused(session)
        assert step(session, 2).tick == 3
        assert tokens.path_of(port).exists()
        session.close()


def test_closing_the_link_frees_a_paused_game_even_from_while_paused(host):
    brain = bt_ai.loads(TREE).brain()
    game = host(brain, brain.tick, hold=False, while_paused=lambda: game.link.close())
    session = game.attach()
    session.send(commands.Pause())
    assert "The game has gone" in until(lambda: session.status.stop, session).message
    assert game.runs_on() and not game.errors
