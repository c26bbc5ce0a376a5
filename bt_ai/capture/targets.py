"""The Target for whatever a user gives to `bt_ai.serve` or `bt_ai.record`."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any

from bt_ai.capture.game_target import GameTarget, items_of, tickable
from bt_ai.capture.places import GameWorld
from bt_ai.capture.target import Target
from bt_ai.errors import UsageError
from bt_ai.runtime.brain import Tree
from bt_ai.runtime.group import Group, state_of


def target_maker(
    given: Any,
    verb: str,
    position: Callable[[Any], Any] | None,
    size: tuple[float, float] | None,
    walls: Collection[Any],
    others: Collection[Any],
) -> Callable[[], Target]:
    """Checks the arguments now. `verb` is for messages: "served" or "recorded"."""
    if position is not None and not callable(position):
        raise UsageError(f"position= must be a function, not {position!r}")
    if "bt_ai.simulation.simulation" in sys.modules:  # or else it is none, and no world is loaded
        from bt_ai.capture.simulation_target import SimulationTarget
        from bt_ai.simulation.simulation import Simulation, run_of

        if isinstance(given, Simulation):
            if position or size or walls or others:
                fix = "Leave out position=, size= and so on"
                raise UsageError(f"a Simulation has its own world. {fix}")
            return partial(SimulationTarget, run_of(given), reload=given.reload)
    if isinstance(given, Group):
        position = position or state_of(given).members.locate
    world = _world(position, size, walls, others)
    return partial(GameTarget, given if isinstance(given, Group) else _trees(given, verb), world)


def _trees(given: Any, verb: str) -> Collection[Any]:
    is_many = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    trees = _lasting(given) if is_many and tickable(given) is None else [given]
    strays = [item for item in items_of(trees) if tickable(item) is None]
    # A group of sprites may well hold some that have no brain.
    if strays and len(strays) == len(items_of(trees)):
        fix = "Give a Brain, a py_trees tree or root, a collection of those, or a Simulation."
        if isinstance(strays[0], Tree):
            fix = "Give the brains that tree.brain(agent) makes."
        raise UsageError(f"a {type(strays[0]).__name__} cannot be {verb}. {fix}")
    return trees


def _lasting(items: Iterable[Any]) -> Any:
    """The game's own collection, so that changes are seen, unless it can be read only once."""
    return list(items) if iter(items) is items else items


def _world(position: Any, size: Any, walls: Any, others: Any) -> GameWorld:
    try:
        extent = None if size is None else tuple(map(float, size))
        if extent is not None and not (len(extent) == 2 and all(0 < n < math.inf for n in extent)):
            raise ValueError
    except (TypeError, ValueError):
        raise UsageError(f"size= must be (width, height), not {size!r}") from None
    try:
        world = GameWorld(position, extent, _lasting(walls), _lasting(others))
        world.segments()
    except (TypeError, ValueError, LookupError, AttributeError) as error:
        raise UsageError(
            "walls= must be a list of rects, or of lists of points such as [(0, 0), (90, 0)], and "
            f"others= a list of objects ({error})"
        ) from None
    return world
