"""Shortcuts, and the keys with which a person plays."""

from __future__ import annotations

import time
from collections.abc import Iterable

import dearpygui.dearpygui as dpg

from bt_ai.declarations.columns import DOWN, FIRE, LEFT, RIGHT, UP
from bt_ai.session.commands import Keys, Pilot, Play

from .state import DebuggerState

PLAYER_KEYS = (
    {"←": LEFT, "→": RIGHT, "↑": UP, "↓": DOWN, "Enter": FIRE},
    {"A": LEFT, "D": RIGHT, "W": UP, "S": DOWN, "Q": FIRE},
)
PLAYER_HINTS = ("the arrows, and Enter to fire", "W A S D, and Q to fire")
_NAMES = {"←": "Left", "→": "Right", "↑": "Up", "↓": "Down", "Enter": "Return", "Esc": "Escape"}
_NAMES |= {"Space": "Spacebar", ",": "Comma", ".": "Period", "/": "Slash"}
_PAGE_KEYS = {"PageUp": 1, "PageDown": 2}
"""After the down arrow in Dear ImGui's list. Dear PyGui's own codes for these are out of date."""
_MODIFIERS = {"Ctrl+": ("ModCtrl", "ModSuper"), "Alt+": ("ModAlt",), "Shift+": ("ModShift",)}
_REPEATING = ("←", "→", "↑", "↓")
_REPEATS_AFTER = 0.4


def _code(key: str) -> int:
    if key in _PAGE_KEYS:
        return int(dpg.mvKey_Down) + _PAGE_KEYS[key]
    return int(getattr(dpg, f"mvKey_{_NAMES.get(key, key)}"))


def is_down(key: str) -> bool:
    return bool(dpg.is_key_down(_code(key)))


def was_pressed(key: str) -> bool:
    """Whether a key went down in the last frame, or was repeated there by the system."""
    return bool(dpg.is_key_pressed(_code(key)))


class Keyboard:
    """Turns the keys that are down into shortcuts."""

    def __init__(self, chords: Iterable[str]) -> None:
        self._keys = {chord.rpartition("+")[2] for chord in chords}
        self._since: dict[str, float] = {}
        self._modifiers: set[str] = set()
        self._unused: set[str] = set()
        """The modifiers that are down, with which no key has been pressed yet."""

    def pressed(self) -> list[str]:
        """The new shortcuts, such as `Ctrl+S`: one for each press, though arrows repeat."""
        now, before = time.monotonic(), self._since
        self._since = {key: before.get(key, now) for key in self._keys if is_down(key)}
        held = self._held(bool(self._since.keys() - before.keys()))
        return [
            held + key
            for key, since in self._since.items()
            if key not in before or (held + key in _REPEATING and now > since + _REPEATS_AFTER)
        ]

    def _held(self, has_new_key: bool) -> str:
        """In a slow frame a key can go down and its modifier come up, and that still counts."""
        down = {name for name, keys in _MODIFIERS.items() if any(map(is_down, keys))}
        counted = down | self._unused if has_new_key else down
        self._unused = set() if has_new_key else down - (self._modifiers - self._unused)
        self._modifiers = down
        return "".join(name for name in _MODIFIERS if name in counted)


class Players:
    """The two agents that the keys take over: the first two that are playable, or selected ones."""

    def __init__(self, state: DebuggerState) -> None:
        self._state = state
        self._sent: dict[int, int] = {}
        self._picked: dict[int, int] = {}

    def ids(self) -> list[int]:
        frame = self._state.frame
        found: list[tuple[bool, int]] = []  # a pack's own players come first
        for number, archetype in enumerate(frame.scene.archetypes):
            if archetype.playable:
                firsts = frame.columns["id"][frame.columns["breed"] == number][:2].tolist()
                found += [(archetype.reads_keys, id) for id in firsts]
        ids = [id for _, id in sorted(found)[: len(PLAYER_KEYS)]]
        for place, id in self._picked.items():
            if place < len(ids) and frame.row(id) >= 0 and id not in ids:
                ids[place] = id
        return ids

    def is_piloted(self, id: int) -> bool:
        return bool(self._state.frame.columns["piloted"][self._state.frame.row(id)])

    @property
    def have_the_keys(self) -> bool:
        return self._state.status.playing and any(map(self.is_piloted, self.ids()))

    def toggle(self, place: int) -> None:
        state = self._state
        if not any(map(self.is_piloted, self.ids()[place : place + 1])):
            self._picked.pop(place, None)
            if state.has_picked_a_player and state.agent not in self.ids():
                self._picked[place] = state.agent
        for id in self.ids()[place : place + 1]:
            takes_over = not self.is_piloted(id)
            if not state.send(Pilot(id, takes_over)) and takes_over:
                state.say(f"You are {state.frame.label(id)}: {PLAYER_HINTS[place]}.")
                state.send(Play())

    def steer(self, may_listen: bool) -> None:
        status = self._state.status
        if not status.playing or status.tick < status.last:
            self._sent.clear()  # another past may have left other keys held
            return
        for id, keys in zip(self.ids(), PLAYER_KEYS, strict=False):
            if self.is_piloted(id):
                bits = sum(bit for key, bit in keys.items() if may_listen and is_down(key))
                if self._sent.get(id) != bits:
                    self._sent[id] = bits
                    self._state.send(Keys(id, bits))
