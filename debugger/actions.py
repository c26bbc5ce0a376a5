"""The table of shortcuts, which the keys, the toolbar, the menu and the help all read."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from bt_ai.session import commands
from bt_ai.session.commands import Ability, Command

from . import file_dialogs
from .panes import node_choices

if TYPE_CHECKING:
    from .window import Window

SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4, 8, math.inf)


class Action(NamedTuple):
    """Something that a key, a button or a menu entry does."""

    words: str
    run: Callable[[Window], object]
    needs: Ability | None = None


def _sending(words: str, command: Command) -> Action:
    return Action(words, lambda window: window.state.send(command), command.needs)


def _run_or_pause(window: Window) -> None:
    status = window.state.status
    window.state.send(commands.Pause() if status.playing or status.busy else commands.Play())


def _change_speed(window: Window, by: int) -> None:
    place = sum(speed < window.state.status.speed for speed in SPEEDS) + by
    window.state.send(commands.Speed(SPEEDS[min(max(place, 0), len(SPEEDS) - 1)]))


def _run_on(window: Window) -> None:
    if not window.state.send(commands.RunOn()):
        window.state.send(commands.Play())


def _break_on_entry(window: Window) -> None:
    if node := window.state.chosen:
        node_choices.breaks(window.state, node, False)[0].act()
    else:
        window.state.say("Click a node first.")


GROUPS: dict[str, dict[str, Action]] = {
    "Time": {
        "Space": Action("Run or pause", _run_or_pause),
        "→": _sending("One tick on", commands.Step(1)),
        "←": _sending("One tick back", commands.Step(-1)),
        "↓": _sending("Next node in the tick", commands.StepNode(1)),
        "↑": _sending("Previous node in the tick", commands.StepNode(-1)),
        "Shift+→": _sending("Next change of branch", commands.StepBranch(1)),
        "Shift+←": _sending("Previous change of branch", commands.StepBranch(-1)),
        "Home": _sending("First tick", commands.Seek(0)),
        "End": Action("Latest tick", lambda w: w.state.send(commands.Seek(w.state.status.last))),
        ".": Action("Faster", lambda window: _change_speed(window, 1)),
        ",": Action("Slower", lambda window: _change_speed(window, -1)),
        "R": Action("Run on from here, anew", _run_on, "rewind"),
        "Ctrl+R": _sending("Restart", commands.Restart()),
    },
    "Agents and nodes": {
        "N": Action("Next agent", lambda window: window.state.select_next(1)),
        "Shift+N": Action("Previous agent", lambda window: window.state.select_next(-1)),
        "F": Action("Follow the agent", lambda window: window.panes.follow()),
        "0": Action("Show the whole world", lambda window: window.panes.show_all()),
        "Delete": Action(
            "Remove the agent", lambda w: w.state.send(commands.Remove(w.state.agent)), "spawn"
        ),
        "1": Action("Take over player one", lambda window: window.players.toggle(0), "play"),
        "2": Action("Take over player two", lambda window: window.players.toggle(1), "play"),
        "J": Action("Go to the running node", lambda window: window.panes.tree.jump()),
        "/": Action("Search the tree", lambda window: window.panes.tree.search()),
        "B": Action("Break on entry to the node", _break_on_entry),
        "Esc": Action("Choose no node", lambda window: window.state.choose(None)),
    },
    "Files": {
        "Ctrl+O": Action("Open…", file_dialogs.pick_scenario),
        "E": Action("Edit the YAML…", lambda window: window.panes.texts.source.edit(), "reload"),
        "F5": _sending("Reload the YAML", commands.Reload()),
        "Ctrl+P": _sending("Save params to the YAML", commands.SaveParams()),
        "Ctrl+S": Action("Save a recording…", file_dialogs.save_recording),
        "Ctrl+Shift+S": Action("Start or stop recording…", file_dialogs.record),
        "Ctrl+T": Action("Save this moment as a test…", file_dialogs.save_test, "rewind"),
        "F12": Action("Save a screenshot", file_dialogs.save_screenshot),
        "F1": Action("Help", lambda window: window.show_help()),
    },
}
ACTIONS = {chord: action for group in GROUPS.values() for chord, action in group.items()}
