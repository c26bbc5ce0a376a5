"""The files that tests leave: golden traces, and recordings of failures with their explanation."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable

import pytest

from bt_ai.capture.buffer import FrameBuffer
from bt_ai.errors import Error, TickError
from bt_ai.files import shown
from bt_ai.plain import printable
from bt_ai.shell import command_line
from bt_ai.testing.kit import golden
from bt_ai.testing.kit.assertions import UnmetExpectation
from bt_ai.testing.kit.explaining import describe, of_interest
from bt_ai.testing.kit.harness import Harness
from bt_ai.testing.stash import HARNESSES, UNDER_MUTATION

_KEPT_HARNESSES = 8
"""A test may make thousands in a loop, of which it is the last that failed."""


def registrar(item: pytest.Item) -> Callable[[Harness], None]:
    harnesses = item.stash.setdefault(HARNESSES, [])
    option, is_under_mutation = item.config.option, UNDER_MUTATION in item.config.stash

    def compare(harness: Harness, name: str | None) -> None:
        __tracebackhide__ = True
        own = f"{item.path.stem}.{item.nodeid.partition('::')[2]}"
        path = item.path.parent / "golden" / f"{_file_name(name or own)}.txt"
        golden.compare(harness, path, update=option.bt_update_golden and not is_under_mutation)

    def register(harness: Harness) -> None:
        harness.golden = compare
        if not is_under_mutation:
            harness.record()
        harnesses.append(harness)
        if len(harnesses) > _KEPT_HARNESSES:
            old = harnesses[-_KEPT_HARNESSES - 1]
            old.stop_recording()
            if all(invariant.checked for invariant in old.invariants):
                harnesses.remove(old)

    return register


def explanation(item: pytest.Item, error: BaseException) -> str:
    harness, blamed, tick_and_agent = item.stash[HARNESSES][-1], None, None
    if isinstance(error, UnmetExpectation):
        harness, blamed, tick_and_agent = error.harness, error.agent, error.tick_and_agent
    elif isinstance(error, TickError) and error.entity:
        blamed = next((agent for agent in harness.all_agents() if agent.id == error.entity), None)
    blamed = harness.agents.get(tick_and_agent[1]) if tick_and_agent else blamed
    agents = of_interest(harness, blamed)
    parts = ["\n".join(describe(agent)) for agent in agents]
    if harness.frames is not None:
        tick, id = tick_and_agent or (harness.tick, agents[0].id if agents else 0)
        if not tick_and_agent and agents and not agents[0].alive:
            tick = agents[0].last_seen
        parts.append(_recording(item, harness.frames, tick, id))
    return printable("\n\n".join([*parts, f"Seed {harness.seed}."]))


def _recording(item: pytest.Item, frames: FrameBuffer, tick: int, id: int) -> str:
    folder = item.config.rootpath / ".bt-ai"
    digest = hashlib.sha256(item.nodeid.encode(errors="replace")).hexdigest()[:6]
    path = folder / "failures" / f"{_file_name(item.name)}-{digest}.btr"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text("*\n", encoding="utf-8")
        frames.save(path)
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
