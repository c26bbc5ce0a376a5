"""Opening scenarios and recordings, and saving what the window shows."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path

import dearpygui.dearpygui as dpg

from bt_ai.authoring.file_kinds import kind_of
from bt_ai.errors import Error
from bt_ai.files import YAML_SUFFIXES
from bt_ai.language.catalogue import scenarios
from bt_ai.session.commands import Command, Pause, Record, SaveRecording
from bt_ai.shell import command_line

from . import saving_tests
from .dialogs import unused
from .widgets import theme
from .widgets.controls import Button, text_box
from .window_interface import WindowInterface

_MOST_NEARBY, _ACROSS = 12, 3


def pick_scenario(window: WindowInterface) -> None:
    window.edit_dialogs.unless_work_is_lost(
        "Open another", functools.partial(_pick_scenario, window)
    )


def new_scenario(window: WindowInterface) -> None:
    def make(name: str) -> None:
        window.open(str(window.tools.new_scenario(name)), edits=True)
        window.editor.page = "Level"

    ask = functools.partial(window.edit_dialogs.ask, "New scenario, called", "Make", "", make)
    window.edit_dialogs.unless_work_is_lost("Start another", ask)


def _pick_scenario(window: WindowInterface) -> None:
    style, dialogs = window.style, window.dialogs
    dialog, width = dialogs.modal("Open"), style.px(550)

    def attempt() -> str:
        try:
            name = dpg.get_value(box).strip()
            is_yaml = name.lower().endswith(YAML_SUFFIXES) and Path(name).is_file()
            window.open(name, edits=is_yaml and kind_of(Path(name)) != "scenario")
        except (Error, OSError) as error:
            return "\n".join(str(error).splitlines()[:12])
        return ""

    def pick(name: str) -> None:
        dpg.set_value(box, name)
        accept()

    patterns = ("*.btr", "*scenario*.yaml", "*/*.scenario.yaml")
    nearby = [str(path) for pattern in patterns for path in sorted(Path().glob(pattern))]
    offers = {"Bundled scenarios": list(scenarios()), "In this folder": nearby[:_MOST_NEARBY]}
    for heading, names in offers.items():
        dpg.add_text(heading, parent=dialog, color=theme.FAINT, show=bool(names))
        for start in range(0, len(names), _ACROSS):
            row = dpg.add_group(parent=dialog, horizontal=True)
            for name in names[start : start + _ACROSS]:
                label = theme.shortened(name.removesuffix(".scenario.yaml"), theme.BODY, 164)
                button = Button(style, row, label, functools.partial(pick, name), name)
                dpg.configure_item(button.item, width=style.px(180))
    hint = "or the path of a scenario, an agent or a recording"
    box = text_box(style, dialog, lambda _: accept(), hint=hint, width=width)
    accept = dialogs.footer("Open", attempt, width)


def _ask_for_recording(
    window: WindowInterface, title: str, command: Callable[[str], Command]
) -> None:
    name = f"{window.state.frame.scene.name}.btr"
    window.dialogs.ask_where(title, name, lambda path: window.state.send(command(str(path))))


def save_recording(window: WindowInterface) -> None:
    _ask_for_recording(window, "Save the history as a recording", SaveRecording)


def record(window: WindowInterface) -> None:
    if window.state.status.recording:
        window.state.send(Record(""))
    else:
        _ask_for_recording(window, "Record the history, and every tick from now on", Record)


def save_test(window: WindowInterface) -> None:
    state = window.state

    def write(text: str) -> None:
        path = Path(text if Path(text).suffix else f"{text}.yaml")
        saving_tests.save_decision(state, path)
        state.say(f"Saved {path}. Run it with: {command_line(['pytest', str(path)])}")

    state.send(Pause())
    decision, name = saving_tests.decision_shown(state), saving_tests.suggested_file(state)
    window.edit_dialogs.ask(f"Save as a test: {decision}", "Save", str(name), write)


def save_screenshot(window: WindowInterface) -> None:
    path = unused(f"{window.state.frame.scene.name}_{window.state.status.tick}.png")
    window.screenshot(path)
    window.state.say(f"Saved {path}.")
