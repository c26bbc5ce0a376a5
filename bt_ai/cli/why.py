"""bt-ai why"""

from __future__ import annotations

from contextlib import closing
from typing import Any

import click
from click.core import ParameterSource

from bt_ai.authoring.offered import import_leaves
from bt_ai.cli import options
from bt_ai.cli.check import leaves_option
from bt_ai.errors import TickError, UsageError
from bt_ai.plain import printable
from bt_ai.simulation.simulation import Simulation, run_of
from bt_ai.trace.capture import Camera
from bt_ai.trace.explain import why_at
from bt_ai.trace.frames import Frame
from bt_ai.trace.recording import Recording, is_recording

_FOR_SCENARIOS = {"seed": "--seed", "settings": "--set", "engine": "--engine", "leaves": "--leaves"}


@click.command("why")
@click.argument("source", metavar="SCENARIO-or-RECORDING")
@click.option("--tick", type=click.IntRange(0), required=True, help="The first tick is 1.")
@click.option("--agent", type=int, required=True, metavar="ID", help="An entity's id.")
@click.option("--node", metavar="NAME", help="A node's name or path. [default: each branch]")
@options.seed
@options.settings
@options.engine
@leaves_option
@options.allow_python
@click.pass_context
def command(
    context: click.Context,
    source: str,
    tick: int,
    agent: int,
    node: str | None,
    seed: int,
    settings: dict[str, Any],
    engine: str,
    leaves: tuple[str, ...],
    allow_python: bool,
) -> None:
    """Explain why a node ran, failed or was not reached, with the values that it saw.

    A scenario is run up to the tick. A recording is only read, and none of its code is needed.
    """
    if is_recording(source):
        for name, flag in _FOR_SCENARIOS.items():
            if context.get_parameter_source(name) is not ParameterSource.DEFAULT:
                raise UsageError(f"{flag} is for a scenario, and {source} is a recording")
        frame = _recorded(source, tick)
    else:
        simulation = Simulation.load(
            source,
            seed=seed,
            engine=engine,
            set=settings,
            leaves=import_leaves(leaves),
            allow_python=allow_python,
        )
        frame = _simulated(simulation, tick, agent)
    click.echo(printable(why_at(frame, agent, node)))
    if agent in frame.details and 0 < (thought := frame.details[agent].trace.tick) < tick:
        click.echo(f"It last ticked its tree at tick {thought}.", err=True)


def _recorded(path: str, tick: int) -> Frame:
    with closing(Recording(path)) as recording:
        history = recording.history
        frame = history.frame(tick)
    if frame.tick != tick:
        gap = ", with gaps" if history.first < tick < history.last else ""
        raise UsageError(
            f"{path} has no tick {tick}. It has {history.first} to {history.last}{gap}."
        )
    return frame


def _simulated(simulation: Simulation, tick: int, agent: int) -> Frame:
    try:
        simulation.step(tick)
    except TickError as error:
        if simulation.tick < tick:
            raise
        click.echo(printable(f"error: {error}"), err=True)
    if simulation.tick < tick:
        raise UsageError(f"the game is over at tick {simulation.tick}, before tick {tick}")
    camera = Camera(run_of(simulation))
    camera.watched = {agent} if 0 < agent < 2**53 else set()
    return camera.frame(detailed=0)
