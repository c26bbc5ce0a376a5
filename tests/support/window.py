"""Drives the real debugger in another process, with real mouse and keys, by the words it shows.

    with open_window("ripoff", "--ticks", 5) as window:
        window.click("Step ▸")
        window.wait_for("Paused at tick 6")

Each window has an Xvfb display of its own, so tests can run side by side. If a test fails, the
window is saved to the file that BT_AI_TEST_PICTURE names.
"""

import contextlib
import ctypes
import itertools
import json
import os
import select
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pytest
from PIL import ImageGrab

from bt_ai.debugger.widgets.geometry import Box

PATIENCE = int(os.environ.get("BT_AI_TEST_PATIENCE", "90"))
_TITLE_BAR = 30


class Words(NamedTuple):
    text: str
    kind: str
    box: Box
    pane: Box
    is_grey: bool


@contextlib.contextmanager
def display(size=(1280, 720), *options):
    """Yields the environment for a program that is to use it."""
    if sys.version_info >= (3, 15):
        pytest.importorskip("dearpygui", reason="Dear PyGui has no wheel for this Python")
    if missing := [tool for tool in ("Xvfb", "xdotool") if not shutil.which(tool)]:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"window tests need {' and '.join(missing)}")
    read, write = os.pipe()
    screen = f"{size[0]}x{size[1] + _TITLE_BAR}x24"
    command = ["Xvfb", "-displayfd", str(write), "-screen", "0", screen, "-nolisten", "tcp"]
    server = subprocess.Popen(
        [*command, "-noreset", *options], pass_fds=[write], stderr=subprocess.DEVNULL
    )
    os.close(write)
    try:
        with os.fdopen(read, encoding="ascii") as answer:
            number = answer.readline().strip()
        assert number, "Xvfb did not start"
        with tempfile.TemporaryDirectory() as settings:  # where breakpoints are remembered
            own = {"DISPLAY": f":{number}", "LP_NUM_THREADS": "1", "XDG_CONFIG_HOME": settings}
            yield os.environ | own
    finally:
        server.terminate()
        server.wait()


def run_debug(*arguments, env, cwd=None):
    """`bt-ai debug` to its end, as with --screenshot."""
    command = [sys.executable, "-m", "bt_ai", "debug", *map(str, arguments)]
    return subprocess.run(
        command, env=env, cwd=cwd, capture_output=True, encoding="utf-8", timeout=PATIENCE * 2
    )


@contextlib.contextmanager
def open_window(*arguments, size=(1280, 720), cwd=None, env=None, verb="debug"):
    """The arguments are those of the command `verb`. At the end the window must close cleanly."""
    child = Path(__file__).with_name("window_child.py")
    with display(size) as environment, tempfile.TemporaryFile("w+", encoding="utf-8") as said:
        read, write = os.pipe()
        command = [
            sys.executable,
            "-P",
            child,
            write,
            verb,
            *arguments,
            "--size",
            "x".join(map(str, size)),
        ]
        process = subprocess.Popen(
            list(map(str, command)),
            env=environment | (env or {}) | {"DISPLAY": environment["DISPLAY"]},
            cwd=cwd,
            stdin=subprocess.PIPE,
            stderr=said,
            pass_fds=[write],
            bufsize=0,
        )
        os.close(write)
        with os.fdopen(read, encoding="utf-8") as answers:
            try:
                window = Driver(process, answers, said, environment)
                window.look(4)
                try:
                    yield window
                except AssertionError:
                    if (file := os.environ.get("BT_AI_TEST_PICTURE")) and process.poll() is None:
                        window.picture().save(file)
                    raise
                if not window.was_killed:
                    process.stdin.close()
                    assert process.wait(PATIENCE) == 0, window.errors()
            finally:
                process.kill()
                process.wait()
                process.stdin.close()


def _squeezed(text):
    """The same however it was wrapped."""
    return "".join(text.split())


class Driver:
    def __init__(self, process, answers, said, environment):
        self._process, self._answers, self._said = process, answers, said
        self._environment = environment
        self.was_killed = False
        self.state, self.words = {}, []

    def errors(self):
        self._said.seek(0)
        return self._said.read()

    def kill(self):
        self.was_killed = True
        self._process.kill()
        self._process.wait()

    def look(self, frames=1):
        """Refreshes `words` and `state` (tick, selected, entities) after this many more frames."""
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(str(frames).encode())
        assert select.select([self._answers], [], [], PATIENCE)[0], "the window hangs"
        answer = self._answers.readline()
        assert answer, f"the window died ({self._process.wait()}):\n{self.errors()}"
        self.state = json.loads(answer)
        self.words = [
            Words(text, kind, Box(*box), Box(*pane), is_grey)
            for text, kind, box, pane, is_grey in self.state["words"]
        ]
        return self.state

    @property
    def text(self):
        return " | ".join(words.text for words in self.words)

    def until(self, holds, what="the condition"):
        """Looks until `holds()` gives something, and returns that."""
        deadline = time.monotonic() + PATIENCE
        while True:
            self.look()
            if found := holds():
                return found
            assert time.monotonic() < deadline, f"{what} never came. It shows:\n{self.text}"

    def matching(self, text, under=None, kind=None):
        """Exact matches, or else partial ones. `under` is a heading of the pane to look in."""
        found = [w for w in self.words if kind in (None, w.kind)]
        found = [w for w in found if _squeezed(text) in _squeezed(w.text)]
        if under:
            panes = [w.pane for w in self.words if w.text == under and w.kind != "drawn"]
            found = [w for w in found if panes and panes[0].holds(w.box.centre)]
        return [words for words in found if words.text == text] or found

    def wait_for(self, text, under=None, kind=None):
        return self.until(lambda: self.matching(text, under, kind), repr(text))[0]

    def wait_until_gone(self, text, under=None):
        self.until(lambda: not self.matching(text, under), f"the end of {text!r}")

    def _send(self, *arguments, frames=2):
        subprocess.run(["xdotool", *map(str, arguments)], env=self._environment, check=True)
        self.look(frames)

    def move(self, target, under=None):
        """`target` is some words, or a point in the window."""
        point = self.wait_for(target, under).box.centre if isinstance(target, str) else target
        point = [round(part) for part in point]
        left, top = self.state["origin"]
        self._send("mousemove", int(left + point[0]), int(top + point[1]), frames=1)

    def click(self, target, under=None, button=1):
        self.move(target, under)
        self._send("click", button, frames=3)

    def double_click(self, target, under=None):
        self.move(target, under)
        self._send("click", "--repeat", 2, "--delay", 0, 1, frames=5)

    def wheel(self, target, notches, under=None):
        self.move(target, under)
        self._send("click", "--repeat", abs(notches), "--delay", 1, 4 if notches > 0 else 5)

    def drag(self, start, *onwards):
        self.move(start)
        self._send("mousedown", 1)
        for point in onwards:
            self.move(point)
        self._send("mouseup", 1)

    def press(self, *chords):
        """As xdotool names them: `space`, `Right`, `ctrl+s`."""
        for chord in chords:
            self._send("key", "--delay", 0, chord, frames=3)

    @contextlib.contextmanager
    def holding(self, key):
        self._send("keydown", key)
        yield
        self._send("keyup", key)

    def type(self, text, enter=True):
        """Replaces what is in the text box that has the keyboard."""
        self.until(lambda: self.state["is_typing"], "a text box with the keyboard")
        self.press("ctrl+a")
        self._send("type", "--delay", 1, "--", text)
        self.wait_for(text, kind="mvInputText")
        if enter:
            self.press("Return")

    def beside(self, label, kind="mvInputText"):
        """The middle of the text box, or the button, on the same row as these words."""

        def find():
            rows = [w.box for w in self.words if (w.text, w.kind) == (label, "mvText")]
            boxes = [w.box for w in self.words if w.kind == kind]
            found = (b for r in rows for b in boxes if b.holds((b.x, r.centre[1])) and b.x > r.x)
            return next(found, None)

        return self.until(find, f"a box beside {label}").centre

    def ask_to_close(self):
        """As a window manager does for the close button. Xvfb has none, nor can xdotool do it."""
        found = subprocess.check_output(
            ["xdotool", "search", "--name", "^bt-ai$"], env=self._environment
        )
        x11, long = ctypes.CDLL("libX11.so.6"), ctypes.c_long
        x11.XOpenDisplay.restype, x11.XInternAtom.restype = ctypes.c_void_p, long
        server = ctypes.c_void_p(x11.XOpenDisplay(self._environment["DISPLAY"].encode()))
        kind, wish = (x11.XInternAtom(server, n, 0) for n in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
        window, client_message, bits = int(found.split()[0]), 33, 32
        event = (long * 24)(client_message, 0, 0, 0, window, kind, bits, wish)
        x11.XSendEvent(server, long(window), 0, long(0), event)
        x11.XCloseDisplay(server)

    def wait_for_exit(self):
        return self._process.wait(PATIENCE)

    def keys(self, text):
        """Types where the caret is."""
        self.until(lambda: self.state["is_typing"], "a text box with the keyboard")
        self.look(3)
        self._send("type", "--delay", 1, "--", text, frames=5)

    def at(self, x, y):
        """Where a point of the world is in the window."""
        left, top, zoom = self.look()["camera"]
        return left + x * zoom, top + y * zoom

    def entity(self, label):
        return self.until(lambda: self.state["entities"].get(label), label)

    def picture(self):
        left, top = map(int, self.look(2)["origin"])
        screen = ImageGrab.grab(xdisplay=self._environment["DISPLAY"])
        return screen.crop((left, top, *screen.size))

    def faults(self):
        """Text that is cut off by its pane, or lies over other text."""
        words = [w for w in self.words if w.text.strip()]
        inner = [w._replace(box=w.box.grown(-1.5)) for w in words]
        cut = [
            f"{w.text!r} is cut off"
            for w in inner
            if not (w.pane.holds(w.box[:2]) and w.pane.holds((w.box.right, w.box.bottom)))
        ]
        return cut + [
            f"{a.text!r} overlaps {b.text!r}"
            for a, b in itertools.combinations(inner, 2)
            if a.box.meets(b.box) and (a.pane == b.pane or min(a.pane.y, b.pane.y) > -1e5)
        ]
