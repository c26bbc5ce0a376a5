"""What the plugin keeps for a test's trees and stages: golden files, and recordings of failures."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable

import pytest

from bt_ai.errors import Error, TickError
from bt_ai.plain import printable
from bt_ai.shell import command_line
from bt_ai.testing.coverage.sources import shown
from bt_ai.testing.kit import golden
from bt_ai.testing.kit.assertions import Unmet
from bt_ai.testing.kit.explaining import describe, of_interest
from bt_ai.testing.kit.subjects import Play
from bt_ai.testing.plugin import ON_TRIAL, PLAYS

_KEPT_PLAYS = 8
"""A test may make thousands in a loop, of which it is the last that failed."""


def adopter(item: pytest.Item) -> Callable[[Play], None]:
    plays = item.stash.setdefault(PLAYS, [])
    option, is_trial = item.config.option, ON_TRIAL in item.config.stash

    def compare(play: Play, name: str | None) -> None:
        __tracebackhide__ = True
        own = f"{item.path.stem}.{item.nodeid.partition('::')[2]}"
        path = item.path.parent / "golden" / f"{_file_name(name or own)}.txt"
        golden.compare(play, path, update=option.bt_update_golden and not is_trial)

    def adopt(play: Play) -> None:
        play.golden = compare
        if not is_trial:
            play.record()
        plays.append(play)
        if len(plays) > _KEPT_PLAYS:
            old = plays[-_KEPT_PLAYS - 1]
            old.stop_recording()
            if all(invariant.checked for invariant in old.invariants):
                plays.remove(old)

    return adopt


def explanation(item: pytest.Item, error: BaseException) -> str:
    play, blamed, moment = item.stash[PLAYS][-1], None, None
    if isinstance(error, Unmet):
        play, blamed, moment = error.play, error.agent, error.moment
    elif isinstance(error, TickError) and error.entity:
        blamed = next((agent for agent in play.cast() if agent.id == error.entity), None)
    blamed = play.agents.get(moment[1]) if moment else blamed
    agents = of_interest(play, blamed)
    parts = ["\n".join(describe(agent)) for agent in agents]
    if play.tape is not None:
        tick, id = moment or (play.tick, agents[0].id if agents else 0)
        if not moment and agents and not agents[0].alive:
            tick = agents[0].last_seen
        parts.append(_recording(item, play, tick, id))
    return printable("\n\n".join([*parts, f"Seed {play.seed}."]))


def _recording(item: pytest.Item, play: Play, tick: int, id: int) -> str:
    folder = item.config.rootpath / ".bt-ai"
    digest = hashlib.sha256(item.nodeid.encode(errors="replace")).hexdigest()[:6]
    path = folder / "failures" / f"{_file_name(item.name)}-{digest}.btr"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text("*\n", encoding="utf-8")
        play.tape.save(path)
    except (OSError, Error) as error:
        return f"The recording could not be saved: {error}"
    words = ["bt-ai", "debug", shown(path, item.config.invocation_params.dir), "--ticks", str(tick)]
    words += ["--agent", str(id)] if id else []
    return f"To see it happen:\n  {command_line(words)}"


def _file_name(name: str) -> str:
    safe = re.sub(r"[^\w=.-]+", "_", name).strip("_.")
    if not safe or len(safe.encode()) > 120:
        safe = f"{safe[:28]}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"
    return safe
