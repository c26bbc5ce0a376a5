"""Saves the decision that is on screen as a YAML test. Needs no window."""

from __future__ import annotations

import re
from pathlib import Path

from bt_ai.authoring.editing.bundled import installed_as
from bt_ai.errors import UsageError
from bt_ai.files import free_path
from bt_ai.session.commands import Seek

from .state import DebuggerState


def decision_shown(state: DebuggerState) -> str:
    """The decision on screen, in words. Raises UsageError if there is none to test."""
    if state.is_gone or not state.nodes:
        raise UsageError("Select an agent first.")
    if state.project is None or state.project.scene.is_agent:
        raise UsageError("A test needs a scenario. Ctrl+N makes one for this agent.")
    if state.status.tick <= state.status.first:
        raise UsageError(f"{state.label} has decided nothing yet. Step on a tick first.")
    branch = state.frame.branch_of(state.agent)
    return f"{state.label} takes {branch or 'no branch'} in tick {state.status.tick}"


def suggested_file(state: DebuggerState) -> Path:
    """A free name for the test, in a `tests` folder if there is one."""
    assert state.project
    scenario = Path(state.project.spec.at.file)
    homes = [Path()] if installed_as(scenario) else [scenario.parent, Path()]
    folder = next((home / "tests" for home in homes if (home / "tests").is_dir()), Path())
    stem = re.sub(r"\W", "_", f"test_{state.label}_{state.frame.branch_of(state.agent) or 'idle'}")
    return free_path(folder / f"{stem}.yaml")


def save_decision(state: DebuggerState, path: Path) -> None:
    """Writes the test. It starts a tick earlier, since the decision was made from that one."""
    from bt_ai.testing.yaml_cases import from_run

    assert state.project
    session, tick, scene = state.session, state.status.tick, state.project.scene
    shown = state.frame.branch_of(state.agent)
    try:
        session.send(Seek(tick - 1))
        session.run_until_idle()
        run = from_run.with_files(session.run_shown(), state.project.spec)
        if (would := from_run.next_branch(run, state.agent)) != shown:
            raise UsageError(
                f"From tick {tick - 1} it would take {would or 'no branch'}: an edit or a forced "
                "result made the difference. Step on a tick, and save that."
            )
        from_run.save_test(run, state.agent, path, scenario=scene.name, settings=scene.settings)
    finally:
        session.send(Seek(tick))
        session.run_until_idle()
        state.refresh()
