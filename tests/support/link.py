"""Games for the link's tests, in a thread or in a process of their own, all on loopback."""

import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import bt_ai
from bt_ai.link import messages, tokens
from bt_ai.link.attaching import attach, dial
from bt_ai.session.commands import Step

DEADLINE = 90


def until(condition, session=None):
    """Waits for a state, however loaded the machine is, and returns the condition's value."""
    deadline = time.monotonic() + DEADLINE
    while time.monotonic() < deadline:
        if session is not None:
            session.update()
        if value := condition():
            return value
        time.sleep(0.01)
    raise AssertionError(f"it did not come about. {session and session.take_notices()}")


def paused(session):
    until(lambda: not session.status.playing, session)
    return session.status


def step(session, ticks=1):
    assert session.send(Step(ticks)) == ""
    session.run_until_idle()
    return session.frame


class Game:
    """Serves something, and calls `tick` over and over in a thread."""

    def __init__(self, served, tick, *, hold=True, **options):
        self.link = bt_ai.serve(served, **options)
        self.ticks, self.errors, self.sessions = 0, [], []
        self._tick, self._hold, self._is_over = tick, hold, False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self):
        while self._hold and not self._is_over and not self.link.wait_for_debugger(0.2):
            pass
        while not self._is_over:
            self.ticks += 1
            try:
                self._tick()
            except Exception as error:
                self.errors.append(error)
            time.sleep(0.002)

    def attach(self):
        """If the game holds, the session is paused after its first tick."""
        session = attach(self.link.port)
        self.sessions.append(session)
        if self._hold and len(self.sessions) == 1:
            paused(session)
        return session

    def runs_on(self):
        mark = self.ticks
        return until(lambda: self.ticks > mark + 5)

    def call(self, **options):
        """A bare WebSocket to this game, with the right token unless told otherwise."""
        port = self.link.port
        return dial(port, **{"token": tokens.find(port), "path": messages.PATH} | options)

    def close(self):
        self._is_over = True
        for session in self.sessions:
            session.close()
        self._thread.join(DEADLINE)
        self.link.close()
        assert not self._thread.is_alive()


@contextmanager
def program(*arguments, cwd=None, env=None):
    """A Python process of our own, killed at the end."""
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)], cwd=cwd, encoding="utf-8",
        env=(env or os.environ) | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"},
        stdin=subprocess.PIPE, stdout=subprocess.PIPE,
    )  # fmt: skip
    try:
        yield process
    finally:
        process.kill()
        with suppress(ValueError):
            process.communicate()


def port_of(process):
    """From the line that ends `--attach PORT`."""
    return next(int(line.split()[-1]) for line in process.stdout if "--attach" in line)
