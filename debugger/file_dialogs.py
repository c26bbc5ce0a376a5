"""Opening scenarios and recordings, and saving what the window shows."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import dearpygui.dearpygui as dpg

from bt_ai.errors import Error
from bt_ai.language.catalogue import scenarios
from bt_ai.session.commands import Command, Pause, Record, SaveRecording

from .dialogs import unused
from .widgets import theme
from .widgets.controls import Button, text_box

if TYPE_CHECKING:
    from .window import Window

_MOST_NEARBY, _ACROSS = 12, 3


def pick_scenario(window: Window) -> None:
    style, dialogs = window.style, window.dialogs
    dialog, width = dialogs.modal("Open"), style.px(550)

    def attempt() -> str:
        try:
            window.open(dpg.get_value(box).strip())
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
    hint = "or the path of a scenario or a recording"
    box = text_box(style, dialog, lambda _: accept(), hint=hint, width=width)
    accept = dialogs.footer("Open", attempt, width)


def _ask_for_recording(window: Window, title: str, command: Callable[[str], Command]) -> None:
    name = f"{window.state.frame.scene.name}.btr"
    window.dialogs.ask_where(title, name, lambda path: window.state.send(command(str(path))))


def save_recording(window: Window) -> None:
    _ask_for_recording(window, "Save the history as a recording", SaveRecording)


def record(window: Window) -> None:
    if window.state.status.recording:
        window.state.send(Record(""))
    else:
        _ask_for_recording(window, "Record the history, and every tick from now on", Record)


def save_test(window: Window) -> None:
    state = window.state

    def write(text: str) -> str:
        from bt_ai.testing.yaml_cases import from_run

        path = Path(text if Path(text).suffix else f"{text}.yaml")
        try:
            run = state.session.run_shown()
            from_run.save_test(
                run, state.agent, path, scenario=state.target, settings=state.settings
            )
        except (Error, OSError) as error:
            return str(error)
        state.say(f"Saved {path}. Run it with: pytest {path}")
        return ""

    if state.is_gone or not state.nodes:
        state.say("Select an agent first.", "warning")
        return
    state.send(Pause())
    name = unused(f"test_{state.label}_{state.frame.branch_of(state.agent) or 'idle'}.yaml")
    window.dialogs.ask(f"Save what {state.label} does now as a test", "Save", str(name), write)


def save_screenshot(window: Window) -> None:
    path = unused(f"{window.state.frame.scene.name}_{window.state.status.tick}.png")
    window.screenshot(path)
    window.state.say(f"Saved {path}.")
