"""The table of shortcuts, which the keys, the toolbar, the menu and the help all read."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

from bt_ai.authoring.editing import tree_edits
from bt_ai.session import commands
from bt_ai.session.commands import Ability, Command

from . import file_dialogs, tree_commands
from .panes import node_choices
from .window_interface import WindowInterface

SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4, 8, math.inf)


class Action(NamedTuple):
    """Something that a key, a button or a menu entry does."""

    words: str
    run: Callable[[WindowInterface], object]
    needs: Ability | Literal["files"] | None = None


def _sending(words: str, command: Command) -> Action:
    return Action(words, lambda window: window.state.send(command), command.needs)


def _run_or_pause(window: WindowInterface) -> None:
    status = window.state.status
    window.state.send(commands.Pause() if status.playing or status.busy else commands.Play())


def _change_speed(window: WindowInterface, by: int) -> None:
    place = sum(speed < window.state.status.speed for speed in SPEEDS) + by
    window.state.send(commands.Speed(SPEEDS[min(max(place, 0), len(SPEEDS) - 1)]))


def _run_on(window: WindowInterface) -> None:
    if not window.state.send(commands.RunOn()):
        window.state.send(commands.Play())


def _break_on_entry(window: WindowInterface) -> None:
    if node := window.state.chosen:
        node_choices.breaks(window.state, node, False)[0].act()
    else:
        window.state.say("Click a node first.")


def _delete(window: WindowInterface) -> None:
    editor, state = window.editor, window.state
    if editor.is_on_level and (editor.is_in_world or not state.chosen):
        window.tools.delete()
    elif state.chosen and editor.is_in_world:
        state.say("To delete the node, click it. To remove the agent, press Esc first.", "warning")
    elif state.chosen or editor.is_on:
        tree_commands.delete(editor)
    else:
        state.send(commands.Remove(state.agent))


def _choose_nothing(window: WindowInterface) -> None:
    window.state.choose(None)
    window.tools.choose(None)


def _go_to_fields(window: WindowInterface) -> None:
    window.editor.written()
    window.editor.page, window.editor.wants_field = "Node", True


def _editing(words: str, run: Callable[[WindowInterface], object]) -> Action:
    return Action(words, run, "files")


EDIT_MODE_KEYS = {
    "↓": _editing("Choose the next node", lambda w: tree_commands.choose_next(w.editor, 1)),
    "↑": _editing("Choose the previous node", lambda w: tree_commands.choose_next(w.editor, -1)),
    "Enter": _editing("Go to the node's fields", _go_to_fields),
    "A": _editing("Add a node…", lambda window: window.edit_dialogs.add()),
    "Shift+A": _editing("Add a node inside…", lambda window: window.edit_dialogs.add(inside=True)),
    "W": _editing("Wrap in…", lambda window: window.edit_dialogs.wrap()),
    "U": _editing("Unwrap", lambda w: w.editor.edit_node("unwrapped {}", tree_edits.unwrap)),
    "T": _editing("Change type…", lambda window: window.edit_dialogs.change_type()),
    "X": _editing(
        "Disable or enable", lambda w: w.editor.edit_node("switched {}", tree_edits.toggle_disabled)
    ),
    "S": _editing("Extract a subtree…", lambda window: window.edit_dialogs.extract()),
}
"""Plain keys, which edit only in the Edit mode, so that a stray one changes no file."""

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
        "1": Action("Take over player one", lambda window: window.players.toggle(0), "play"),
        "2": Action("Take over player two", lambda window: window.players.toggle(1), "play"),
        "J": Action("Go to the running node", lambda window: window.panes.tree.jump()),
        "/": Action("Search the tree", lambda window: window.panes.tree.search()),
        "B": Action("Break on entry to the node", _break_on_entry),
        "Esc": Action("Choose no node", _choose_nothing),
    },
    "Editing": {
        "Ctrl+E": _editing("Edit mode on or off", lambda w: w.editor.switch(not w.editor.is_on)),
        "Ctrl+Z": Action("Undo", lambda window: window.editor.undo(), "rewind"),
        "Ctrl+Y": Action("Redo", lambda window: window.editor.redo(), "rewind"),
        "Alt+↑": _editing("Move up", lambda window: tree_commands.shift(window.editor, -1)),
        "Alt+↓": _editing("Move down", lambda window: tree_commands.shift(window.editor, 1)),
        "Alt+←": _editing("Move out", lambda window: tree_commands.move_out(window.editor)),
        "Alt+→": _editing("Move in", lambda window: tree_commands.move_in(window.editor)),
        "F2": _editing("Rename…", lambda window: window.edit_dialogs.rename()),
        "Ctrl+D": _editing(
            "Duplicate", lambda w: w.editor.edit_node("duplicated {}", tree_edits.duplicate)
        ),
        "Ctrl+C": _editing("Copy as YAML", lambda window: window.edit_dialogs.copy()),
        "Ctrl+X": _editing("Cut", lambda window: window.edit_dialogs.cut()),
        "Ctrl+V": _editing("Paste", lambda window: window.edit_dialogs.paste()),
        "Delete": Action("Delete", _delete),
    },
    "Files": {
        "Ctrl+O": Action("Open…", file_dialogs.pick_scenario),
        "Ctrl+N": Action("New scenario…", file_dialogs.new_scenario),
        "E": _editing("Edit the YAML as text", lambda window: window.panes.edit_text()),
        "F5": _sending("Reload the YAML", commands.Reload()),
        "Ctrl+P": _editing("Save params to the YAML", lambda w: w.editor.save_params()),
        "Ctrl+S": Action("Save a recording…", file_dialogs.save_recording),
        "Ctrl+Shift+S": Action("Start or stop recording…", file_dialogs.record),
        "Ctrl+T": Action("Save this moment as a test…", file_dialogs.save_test, "rewind"),
        "F12": Action("Save a screenshot", file_dialogs.save_screenshot),
        "F1": Action("Help", lambda window: window.show_help()),
        "Ctrl+Q": Action("Quit", lambda window: window.quit()),
    },
}
ACTIONS = {chord: action for group in GROUPS.values() for chord, action in group.items()}
