"""`bt-ai why`: explains one agent's decisions at a tick of a scenario or a recording."""

from __future__ import annotations

import re
from contextlib import ExitStack, closing
from typing import Any

import click
import numpy as np
from click.core import ParameterSource

from bt_ai.authoring.offered import import_leaves
from bt_ai.capture.search import search_run
from bt_ai.capture.simulations import RunCapture
from bt_ai.cli import options
from bt_ai.errors import TickError, UsageError
from bt_ai.frames.explain import list_agents, why_at
from bt_ai.frames.frame import Frame
from bt_ai.language.yaml.literals import SECONDS_PER_UNIT
from bt_ai.plain import printable
from bt_ai.recording.history import History
from bt_ai.recording.search import search_history
from bt_ai.recording.store import Recording, is_recording
from bt_ai.simulation.simulation import Simulation, run_of

_FOR_SCENARIOS = {"seed": "--seed", "settings": "--set", "engine": "--engine", "leaves": "--leaves"}


@click.command("why")
@click.argument("source", metavar="SCENARIO-or-RECORDING")
@click.option("--tick", metavar="T", help="A tick, the first being 1; or a time such as 5s.")
@click.option("--agent", default="", metavar="ID", help="An id, or a kind of which there is one.")
@click.option("--node", metavar="NAME", help="A node's name or path. [default: each branch]")
@options.one_run
@options.python
@click.pass_context
def command(
    context: click.Context,
    source: str,
    tick: str | None,
    agent: str,
    node: str | None,
    seed: int,
    settings: dict[str, Any],
    engine: str,
    leaves: tuple[str, ...],
    allow_python: bool,
) -> None:
    """Explain why a node ran, failed or was not reached, with the values that it saw.

    A scenario is run up to the tick. A recording is only read, and none of its code is needed.
    With --node and no --tick, it finds when that node first ran, or says that it never did.
    """
    if (tick is None and node is None) or (tick is not None and not agent):
        raise click.UsageError("Give --tick and --agent, or --node alone to search for it.")
    who = int(agent) if agent.isdecimal() and len(agent) < 100 else agent
    with ExitStack() as stack:
        if is_recording(source):
            for name, flag in _FOR_SCENARIOS.items():
                if context.get_parameter_source(name) is not ParameterSource.DEFAULT:
                    raise UsageError(f"{flag} is for a scenario, and {source} is a recording")
            origin: History | Simulation = stack.enter_context(closing(Recording(source))).history
        else:
            origin = Simulation.load(
                source,
                seed=seed,
                engine=engine,
                set=settings,
                leaves=import_leaves(leaves),
                allow_python=allow_python,
            )
        if tick is None:
            click.echo(printable(_searched(origin, node or "", who)))
            return
        if isinstance(origin, History):
            frame = _recorded(origin, source, tick)
        else:
            frame = _simulated(origin, tick, who)
    id = _one(frame, who)
    words = why_at(frame, id, node)
    if (str(frame.tick), id) != (tick, who):
        click.echo(printable(f"{frame.label(id)}, tick {frame.tick}:"))
    click.echo(printable(words))
    if id in frame.records and 0 < (thought := frame.records[id].trace.tick) < frame.tick:
        click.echo(f"It last ticked its tree at tick {thought}.", err=True)


def _tick_of(written: str, rate: float) -> int:
    found = re.fullmatch(r"(\d{1,15})|(\d{1,9}(?:\.\d+)?)\s*([a-z]+)", written.strip())
    if not found or not (found[1] or found[3] in SECONDS_PER_UNIT):
        raise click.BadParameter(f"'{written}' is no tick. Write 300, or 5s.", param_hint="--tick")
    return int(found[1] or round(float(found[2]) * SECONDS_PER_UNIT[found[3]] * rate))


def _one(frame: Frame, who: int | str) -> int:
    if isinstance(who, int):
        return who
    is_meant = np.array([who in archetype.names for archetype in frame.scene.archetypes])
    ids = frame.columns["id"][is_meant[frame.columns["breed"]]]
    if len(ids) != 1:
        count = f"are {len(ids):,} of kind" if len(ids) else "is no"
        listed = list_agents(frame, ids if len(ids) else frame.agents())
        raise UsageError(f"there {count} '{who}' at tick {frame.tick}. Give an id. {listed}")
    return int(ids[0])


def _searched(origin: History | Simulation, node: str, who: int | str) -> str:
    if isinstance(origin, History):
        found, last = search_history(origin, node, who), origin.frame(origin.last)
        kept = ", for those watched" if len(last.records) < len(last.agents()) else ""
        span = f"ticks {origin.first} to {origin.last}{kept}"
    else:
        run = run_of(origin)
        found = search_run(run, node, who, run.spec.default_ticks())
        span = f"ticks 0 to {origin.tick}"
    if found is None:
        return f"{node} was never reached in {span}."
    start = "first ran" if found.has_run else f"never ran or succeeded in {span}. It first failed"
    heading = f"{node} {start} for {found.frame.label(found.agent)} at tick {found.frame.tick}:"
    return f"{heading}\n{why_at(found.frame, found.agent, node)}"


def _recorded(history: History, path: str, written: str) -> Frame:
    tick = _tick_of(written, history.chunks[0].scene.rate)
    frame = history.frame(tick)
    if frame.tick != tick:
        gap = ", with gaps" if history.first < tick < history.last else ""
        raise UsageError(
            f"{path} has no tick {tick}. It has {history.first} to {history.last}{gap}."
        )
    return frame


def _simulated(simulation: Simulation, written: str, who: int | str) -> Frame:
    run = run_of(simulation)
    tick = _tick_of(written, run.world.rate)
    try:
        simulation.step(tick)
    except TickError as error:
        if simulation.tick < tick:
            raise
        click.echo(printable(f"error: {error}"), err=True)
    if simulation.tick < tick:
        raise UsageError(f"the game is over at tick {simulation.tick}, before tick {tick}")
    capture = RunCapture(run)
    frame = capture.frame(detailed=0)
    if frame.row(id := _one(frame, who)) >= 0:
        capture.watched = {id}
    return capture.frame(detailed=0)
