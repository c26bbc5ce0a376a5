"""The toolbar along the top, and the line of messages along the bottom."""

from __future__ import annotations

import functools
import math
import time

import dearpygui.dearpygui as dpg

from bt_ai.session.commands import Speed

from .actions import ACTIONS, GROUPS, SPEEDS
from .keyboard import PLAYER_HINTS, PLAYER_KEYS
from .panes.text_pane import LEVEL_COLOURS
from .state import DebuggerState
from .widgets import theme
from .widgets.controls import Button, Callback
from .widgets.form import Choice
from .widgets.geometry import Box
from .window_interface import WindowInterface

SCALES = (0.85, 1, 1.25, 1.5, 2)
_CLUSTERS = (
    {"Ctrl+E": "✎ Edit", "Ctrl+Z": "↶", "Ctrl+Y": "↷"},
    {"Space": "▶ Run", "←": "◂ Back", "→": "Step ▸"},
    {"↑": "◂ Node", "↓": "Node ▸"},
    {"Shift+←": "◂ Change", "Shift+→": "Change ▸"},
    {"R": "Run on from here", "Ctrl+R": "Restart"},
)
_SHORT_LABELS = {"←": "◂", "↑": "◂", "Shift+←": "◂", "R": "Run on"}
_MESSAGE_SECONDS = 8


def _speed(times: float) -> str:
    return "max" if math.isinf(times) else f"{times:g}×"


def playback_words(state: DebuggerState) -> tuple[str, theme.Colour]:
    status = state.status
    if status.playing:
        return (
            f"{'Replaying' if status.tick < status.last else 'Running'} tick {status.tick}",
            theme.GREEN,
        )
    words = f"Paused at tick {status.tick}"
    if status.steps_shown is not None:
        words += f", node {status.steps_shown} of {len(state.trace.steps)}"
    return words, theme.RED if status.stop and status.stop.reason == "error" else theme.AMBER


def message(state: DebuggerState, is_editing: bool) -> tuple[str, theme.Colour]:
    """The words for the status line: the latest news, or else a lasting error or hint."""
    status = state.status
    if status.busy:
        return status.busy, theme.DIM
    if status.stop and state.stopped_at >= state.logged_at:
        return status.stop.message, theme.RED if status.stop.reason == "error" else theme.AMBER
    if state.log and time.monotonic() < state.logged_at + _MESSAGE_SECONDS:
        level, text = state.log[-1][1]
        return text.partition("\n")[0], LEVEL_COLOURS[level]
    if status.load_error:
        return status.load_error.partition("\n")[0], theme.RED
    if status.tick < status.last and not state.session.cannot("rewind"):
        return (
            "This is the past. Run replays it; any edit starts a new future from here.",
            theme.DIM,
        )
    if is_editing:
        return "Each edit that loads is saved at once. Ctrl+Z undoes. F1 is help.", theme.FAINT
    return "Click an agent, then a node, to ask why. Space pauses. F1 is help.", theme.FAINT


class Bars:
    """The toolbar and the status line of the window."""

    def __init__(self, window: WindowInterface, root: int) -> None:
        self._window, style, px = window, window.style, window.style.px
        row = dpg.add_group(parent=root, horizontal=True, pos=(px(7), px(8)))
        self._row = row
        name = theme.shortened(window.state.frame.scene.name, theme.BODY, 110)
        Button(style, row, f"☰ {name}", self._open_menu, "Open, save, scale and help")
        self._buttons: dict[str, tuple[Button, str]] = {}
        for cluster in _CLUSTERS:
            dpg.add_spacer(parent=row, width=px(3))
            for chord, label in cluster.items():
                tip = f"{ACTIONS[chord].words} ({chord})"
                self._buttons[chord] = (Button(style, row, label, self._acting(chord), tip), label)
        dpg.configure_item(self._buttons["Space"][0].item, width=px(80))
        self._speed = Button(style, row, "1×", self._pick_speed, "Speed (, and .)")
        dpg.add_spacer(parent=row, width=px(3))
        self._players = [
            Button(
                style,
                row,
                f"Play {n}",
                self._acting(str(n)),
                f"Take over or hand back ({n}): {hint}",
            )
            for n, hint in enumerate(PLAYER_HINTS, 1)
        ]
        self._state = dpg.add_text(parent=row)
        self._message = dpg.add_text(parent=root, pos=(0, 0))
        self._facts = dpg.add_text(parent=root, pos=(0, 0), color=theme.FAINT)
        self._foot = Box(0, 0, 1, 1)

    def _acting(self, chord: str) -> Callback:
        return functools.partial(self._window.perform, chord)

    def _open_menu(self) -> None:
        window = self._window
        choices: list[Choice | str] = [window.choice("", chord) for chord in GROUPS["Files"]]
        choices.append("Scale")
        for scale in SCALES:
            look = "on" if scale == window.style.scale else "plain"
            choices.append(Choice(f"{scale:.0%}", functools.partial(window.rescale, scale), look))
        window.dialogs.menu(choices, (window.style.px(7), window.style.px(34)))

    def _pick_speed(self) -> None:
        state = self._window.state
        x, y = dpg.get_item_rect_min(self._speed.item)
        self._window.dialogs.menu(
            [
                Choice(_speed(times), functools.partial(state.send, Speed(times)))
                for times in SPEEDS
            ],
            (x, y + self._window.style.px(26)),
        )

    def place(self, foot: Box) -> None:
        self._foot = foot
        dpg.configure_item(self._message, pos=(int(foot.x), int(foot.y)))

    def draw(self) -> None:
        window, state, px = self._window, self._window.state, self._window.style.px
        status, ids = state.status, window.players.ids()
        short = _SHORT_LABELS if self._foot.width < px(1200) else {}
        if ids and self._foot.width < px(1400):
            short = short | {"R": _SHORT_LABELS["R"]}
        for chord, (button, label) in self._buttons.items():
            label, look = short.get(chord, label), "plain"
            if chord == "Space":
                label, look = ("❚❚ Pause", "plain") if status.playing else (label, "on")
            if chord == "R" and status.tick < status.last:
                look = "warm"
            if chord == "Ctrl+E" and window.editor.is_on:
                look = "on"
            steps = {"Ctrl+Z": state.undo.done, "Ctrl+Y": state.undo.undone}.get(chord, [None])
            button.show(
                label, look, window.refusal(chord) or "There is nothing to do." * (not steps)
            )
        is_led = not state.target and status.tick == status.last
        refusal = "An attached program sets its own speed. Replays follow this one." * is_led
        self._speed.show(f"{_speed(status.speed)} ▾", refusal=refusal)
        for place, button in enumerate(self._players[: len(PLAYER_KEYS)]):
            dpg.configure_item(button.item, show=place < len(ids))
            if place < len(ids):
                is_on = window.players.is_piloted(ids[place])
                button.show(look="on" if is_on else "plain", refusal=window.refusal("1"))
        size, (words, colour) = px(theme.BODY), playback_words(state)
        room = self._foot.right - dpg.get_item_rect_min(self._state)[0]
        words = theme.shortened(f" ● {words}", size, room)
        dpg.configure_item(self._state, default_value=words, color=colour)
        about = [
            f"{key} {state.frame.scene.about[key]}"
            for key in ("seed", "engine")
            if key in state.frame.scene.about
        ]
        about.append(f"history {status.memory / 1e6:.1f} MB")
        about += ["● recording"] * bool(status.recording)
        facts, (words, colour) = " · ".join(about), message(state, window.editor.is_on)
        left = self._foot.right - theme.width(facts, size)
        is_crowded = theme.width(words, size) > left - px(30)
        dpg.configure_item(
            self._facts,
            default_value=facts,
            pos=(int(left), int(self._foot.y)),
            show=not is_crowded,
        )
        words = theme.shortened(words, size, self._foot.width)
        dpg.configure_item(self._message, default_value=words, color=colour)
