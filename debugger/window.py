"""The window: opening and closing it, and the loop that draws frames and sends commands."""

from __future__ import annotations

import functools
import time
from pathlib import Path

import dearpygui.dearpygui as dpg

from bt_ai.outputs import PNG, writing
from bt_ai.session.commands import Play
from bt_ai.session.projects import Opener

from .actions import ACTIONS, EDIT_MODE_KEYS, Action
from .bars import Bars
from .dialogs import Dialogs
from .edit_dialogs import EditDialogs
from .editor import Editor
from .help import show_help
from .keyboard import PLAYER_KEYS, Keyboard, Players
from .level_tools import LevelTools
from .panes.layout import Panes
from .remembered import recall, remember
from .screenshot import window_picture
from .state import DebuggerState
from .widgets import theme
from .widgets.form import Choice
from .widgets.geometry import Box
from .widgets.style import Style

_FRAME_SECONDS, _IDLE_SECONDS = 1 / 60, 1 / 30
_SETTLING_FRAMES = 4
"""Widgets learn their sizes from one frame to the next."""
_REFRESH_SECONDS = 0.5
_WHEEL, _CLOSE = "wheel", "close"


class Window:
    """The debugger's window. A process has one: Dear PyGui cannot safely show a second."""

    state: DebuggerState
    editor: Editor
    tools: LevelTools
    edit_dialogs: EditDialogs
    players: Players
    panes: Panes

    def __init__(
        self, state: DebuggerState, opener: Opener, size: tuple[int, int], scale: float
    ) -> None:
        self._opener = opener
        dpg.create_context()
        dpg.configure_app(manual_callback_management=True)
        dpg.create_viewport(
            title="bt-ai",
            width=size[0],
            height=size[1],
            x_pos=0,
            y_pos=30,
            min_width=640,
            min_height=400,
            clear_color=theme.BACKDROP,
            disable_close=True,
        )
        dpg.set_exit_callback(id, user_data=_CLOSE)
        self.style = Style()
        self.style.rescale(scale)
        self.dialogs, self._keyboard = Dialogs(self.style), Keyboard([*ACTIONS, *EDIT_MODE_KEYS])
        self._adopt(state)
        handlers = dpg.add_handler_registry()
        dpg.add_mouse_wheel_handler(parent=handlers, callback=id, user_data=_WHEEL)
        self._root = dpg.add_window(no_scrollbar=True, no_scroll_with_mouse=True)
        dpg.bind_item_theme(self._root, self.style.root)
        dpg.set_primary_window(self._root, True)
        self._seen: object = None
        self._size, self._unsettled, self._budget = (0, 0), _SETTLING_FRAMES, 0.008
        self._was_busy, self._must_build = False, False
        self._build()
        dpg.setup_dearpygui()
        dpg.show_viewport()

    def _adopt(self, state: DebuggerState) -> None:
        self.state, self.editor, self._splits = state, Editor(state), recall(state)
        self.tools, self.edit_dialogs = (
            LevelTools(self.editor),
            EditDialogs(self.editor, self.dialogs),
        )

    def _build(self) -> None:
        self.dialogs.close()
        dpg.delete_item(self._root, children_only=True)
        self.style.release()
        self.players = Players(self.state)
        self.panes = Panes(
            self.editor, self.tools, self.dialogs, self._root, self._splits, self.choice
        )
        self._bars = Bars(self, self._root)
        self._size, self._must_build = (0, 0), False

    def maximise(self) -> None:
        dpg.maximize_viewport()

    def close(self) -> None:
        dpg.destroy_context()

    def quit(self) -> None:
        self.edit_dialogs.unless_work_is_lost("Quit", dpg.stop_dearpygui)

    def open(self, target: str, edits: bool = False) -> None:
        """Shows another scenario, file or recording. If it raises Error, nothing has changed."""
        opened = self._opener.edit(target) if edits else self._opener.open(target)
        with self.state.reporting():
            remember(self.state, self._splits)
        self.state.session.close()
        self._adopt(DebuggerState(opened.session, opened.target, opened.project))
        self._must_build = True
        if edits:
            self.state.show_file(opened.file, None)
            self.editor.switch(True)
        else:
            self.state.send(Play())

    def rescale(self, scale: float) -> None:
        self.style.rescale(scale)
        self._must_build = True

    def show_help(self) -> None:
        show_help(self.dialogs)

    def _action(self, chord: str) -> Action:
        return (EDIT_MODE_KEYS.get(chord) if self.editor.is_on else None) or ACTIONS[chord]

    def refusal(self, chord: str) -> str:
        needs = self._action(chord).needs
        if needs == "files":
            return self.editor.refusal
        return self.state.session.cannot(needs) if needs else ""

    def perform(self, chord: str) -> None:
        if refusal := self.refusal(chord):
            self.state.say(refusal, "warning")
        else:
            self._action(chord).run(self)

    def choice(self, label: str, chord: str) -> Choice:
        """A button or a menu entry for the action that has this shortcut."""
        label = label or f"{self._action(chord).words}\t{chord}"
        return Choice(label, functools.partial(self.perform, chord), refusal=self.refusal(chord))

    def run(self) -> None:
        while dpg.is_dearpygui_running():
            started = time.perf_counter()
            self.frame()
            pace = _FRAME_SECONDS if self._unsettled else _IDLE_SECONDS
            time.sleep(max(started + pace - time.perf_counter(), 0))
        remember(self.state, self._splits)

    def frame(self) -> None:
        wheel = self._listen()
        self._advance()
        self._draw(wheel)
        started = time.perf_counter()
        dpg.render_dearpygui_frame()
        # Where drawing is slow the game gets as long again, so that it keeps its speed.
        self._budget = min(max(time.perf_counter() - started, 0.008), 0.05)

    def _listen(self) -> float:
        """Acts on what the user did, and returns how far the wheel turned."""
        wheel, jobs = 0.0, dpg.get_callback_queue() or ()
        while self.style.later:
            with self.state.reporting():
                self.style.later.pop(0)()
        for callback, sender, value, purpose in jobs:
            if purpose == _WHEEL:
                wheel += value
            elif purpose == _CLOSE:
                self.quit()
            elif callback and dpg.does_item_exist(sender):
                with self.state.reporting():
                    callback()
        # The key that ends some typing, or closes a menu, is seen a frame later.
        is_busy = self.style.is_typing or self.dialogs.is_open
        may_listen, self._was_busy = not (is_busy or self._was_busy), is_busy
        chords = self._keyboard.pressed()
        for chord in chords:
            with self.state.reporting():
                self._press(chord, may_listen)
        self.players.steer(may_listen)
        if jobs or chords or is_busy or any(map(dpg.is_mouse_button_down, range(3))):
            self._unsettled = _SETTLING_FRAMES
        return wheel

    def _press(self, chord: str, may_listen: bool) -> None:
        if self.dialogs.is_open:
            if chord == "Ctrl+S" and self.dialogs.accept:
                self.dialogs.accept()
            elif chord in ("Esc", "F1"):
                self.dialogs.close()
            elif self.dialogs.on_key:
                self.dialogs.on_key(chord)
        elif may_listen and (chord in ACTIONS or (self.editor.is_on and chord in EDIT_MODE_KEYS)):
            is_steering = any(chord in keys for keys in PLAYER_KEYS)
            if not (is_steering and self.players.have_the_keys):
                self.perform(chord)

    def _advance(self) -> None:
        state = self.state
        state.session.update(self._budget)
        state.refresh()
        if state.status.playing or not state.agent:
            state.keep_someone_selected()

    def _draw(self, wheel: float) -> None:
        state, px = self.state, self.style.px
        with state.reporting():
            self.dialogs.draw()
        if self._must_build or self.panes.has_world != self.state.frame.scene.has_world:
            self._build()
        size = (dpg.get_viewport_client_width(), dpg.get_viewport_client_height())
        if size != self._size:
            self._size, (width, height) = size, size
            self.panes.place(Box(px(6), px(39), width - px(12), max(height - px(65), px(100))))
            self._bars.place(Box(px(12), height - px(24), width - px(24), px(20)))
            self._unsettled = _SETTLING_FRAMES
        seen = (
            state.session.revision,
            dpg.get_mouse_pos(local=False),
            time.time() // _REFRESH_SECONDS,
        )
        in_turns = state.status.playing and self._unsettled < 2  # so the user is doing nothing
        if seen != self._seen or not self.panes.timeline.is_complete:
            self._seen, self._unsettled = seen, max(self._unsettled, 2)
        if self._unsettled:
            self._unsettled -= 1
            self.panes.draw(wheel, in_turns)
            self._bars.draw()

    def run_until_idle(self) -> None:
        """Draws until nothing that is shown is still on its way."""
        for _ in range(1000):
            self._unsettled = _SETTLING_FRAMES
            self._draw(0)
            self.state.session.run_until_idle()
            self.state.refresh()
            if self.panes.timeline.is_complete:
                return

    def screenshot(self, path: Path) -> None:
        for _ in range(_SETTLING_FRAMES):
            self._unsettled = _SETTLING_FRAMES
            self._draw(0)
            dpg.render_dearpygui_frame()
        picture = window_picture()
        with writing(path, PNG) as file:
            picture.save(file, "PNG")
