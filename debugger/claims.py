"""Saves the decision that is on screen as a YAML test. Needs no window."""

from __future__ import annotations

import itertools
import re
from pathlib import Path

from bt_ai.authoring.editing.bundled import installed_as
from bt_ai.errors import UsageError
from bt_ai.session.commands import Seek

from .state import DebuggerState


def claim_shown(state: DebuggerState) -> str:
    """In words. Raises UsageError if there is nothing on screen that a test could claim."""
    if state.is_gone or not state.nodes:
        raise UsageError("Select an agent first.")
    if state.project is None or state.project.target.is_agent:
        raise UsageError("A test needs a scenario. Ctrl+N makes one for this agent.")
    if state.status.tick <= state.status.first:
        raise UsageError(f"{state.label} has decided nothing yet. Step on a tick first.")
    branch = state.frame.branch_of(state.agent)
    return f"{state.label} takes {branch or 'no branch'} in tick {state.status.tick}"


def suggested_file(state: DebuggerState) -> Path:
    """A free name, in the `tests` folder beside the scenario or in the working folder, if any."""
    assert state.project
    scenario = Path(state.project.spec.at.file)
    homes = [Path()] if installed_as(scenario) else [scenario.parent, Path()]
    folder = next((home / "tests" for home in homes if (home / "tests").is_dir()), Path())
    stem = re.sub(r"\W", "_", f"test_{state.label}_{state.frame.branch_of(state.agent) or 'idle'}")
    names = (folder / f"{stem}{f'_{n}' * (n > 1)}.yaml" for n in itertools.count(1))
    return next(name for name in names if not name.exists())


def save_claim(state: DebuggerState, path: Path) -> None:
    """The test starts a tick earlier, since what is on screen was decided from that one."""
    from bt_ai.testing.yaml_cases import from_run

    assert state.project
    session, tick, target = state.session, state.status.tick, state.project.target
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
        from_run.save_test(run, state.agent, path, scenario=target.name, settings=target.settings)
    finally:
        session.send(Seek(tick))
        session.run_until_idle()
        state.refresh()
