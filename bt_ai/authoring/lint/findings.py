"""The kinds of lint warning, and the record of one that was found in a tree."""

from __future__ import annotations

from typing import NamedTuple

from bt_ai.language.diagnostics import Position

CODES = {
    "unreachable": "A node that can never be reached.",
    "constant": "An `if`, `while` or `check` that always holds, or never does.",
    "starving-once": "A `once` that keeps the branches below it from running.",
    "stale-check": "A `check` at the head of a sequence that is not checked again.",
    "clash": "Two children of a `parallel` whose orders clash.",
    "lost-update": "A shared key that is added to, though only one write a tick counts.",
    "list-plus": "A `+` on a list, where `append` seems meant.",
    "ends-early": "A node that ends where it seems meant to go on.",
    "redrawn": "A running leaf whose target is drawn anew on each tick, or a slot's `per`.",
    "late-exit": "An `on_exit` that undoes a write of the branch that displaces it.",
    "unheard": "A message for which nobody listens.",
    "unused": "A param, key or subtree that nothing uses.",
    "unwritten": "A key that is tested but never written.",
    "absent-kind": "A kind that the scenario does not have.",
    "absent-metric": "A metric in a scenario's `end` that nothing produces.",
    "ignored": "A layer, object or property of a level that has no effect.",
    "indentation": "A key that seems to be indented into the value above it.",
    "unknown-code": "A word in `allow` that is none of these.",
}
NAMED_CODES = ("unused", "unwritten", "unheard")
"""These can be silenced for one name alone, as in `allow: [unused speed]`."""
HUNT_CODES = {
    "stuck": "For `hunt`: an agent that keeps trying to move, and gets nowhere.",
    "dither": "For `hunt`: one that switches to and fro between branches, or in and out of sleep.",
    "jitter": "For `hunt`: one whose heading swings from side to side within a branch.",
    "in-wall": "For `hunt`: a body inside a wall.",
    "unentered": "For `hunt`: a branch or a state that no run entered.",
}
"""Further words of `allow`. Each may name a kind, as in `allow: [jitter bee]`."""


class Finding(NamedTuple):
    """One warning as lint finds it, before `allow` has been applied."""

    code: str
    at: Position
    message: str
    fix: str
    nodes: tuple[int, ...] = ()
    """An `allow` on or above any of these silences it."""
    name: str = ""
