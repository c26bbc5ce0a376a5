"""Calls of the scalar forms of packs' senses and orders, which serve one agent in plain Python."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bt_ai.declarations.leaves import Leaf, Param
from bt_ai.declarations.pack import GroupKind
from bt_ai.runtime.operations import point
from bt_ai.simulation.entity import Entity
from bt_ai.world.geometry import HUGE
from bt_ai.world.world import World

FEW_AGENTS = 8
"""Up to this many, serving each by a leaf's scalar form is quicker than serving all by numpy."""
Ask = Callable[[Any, int], Any]
"""Takes what a sense's arguments are read from, and the asker's row."""


def takes_place(param: Param) -> bool:
    """Whether a scalar form gets a pair of floats or None for it, even if an entity was given."""
    return param.type == "point" and not param.with_ids


def bound_sense(leaf: Leaf, world: World, arguments: Mapping[str, Callable[[Any], Any]]) -> Ask:
    """`arguments` has, for each param that is given, the function that gives its value."""
    form: Any = leaf.scalar_form
    params = leaf.params
    if not params:
        return lambda source, row: form(world, row)
    parts = [arguments.get(param.name) or _always(param.default) for param in params]
    kinds = [place for place, param in enumerate(params) if param.type == "kind"]
    points = [param.name for param in params if takes_place(param)]
    if list(arguments) == points == [params[0].name] and not kinds:  # the commonest
        target, defaults = parts[0], [param.default for param in params[1:]]

        def ask_about_target(source: Any, row: int) -> Any:
            value = target(source)
            place = value._place() if type(value) is Entity else point(value)
            return form(world, row, place, *defaults)

        return ask_about_target
    parts = [
        _placed(each) if takes_place(p) else each for p, each in zip(params, parts, strict=True)
    ]

    def ask(source: Any, row: int) -> Any:
        values = []
        for part in parts:
            values.append(part(source))
        for place in kinds if world.groups else ():
            if world.is_group(word := values[place]):
                values[place] = GroupKind(word, world[world.groups[word].by].item(row))
        return form(world, row, *values)

    return ask


def _always(value: Any) -> Callable[[Any], Any]:
    return lambda source: value


def _placed(evaluate: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def place(source: Any) -> tuple[float, float] | None:
        value = evaluate(source)
        return value._place() if type(value) is Entity else point(value)

    return place


class ScalarOrder:
    """An order's scalar form, with what must be checked and converted before it is called."""

    def __init__(self, leaf: Leaf, world: World, handles: Mapping[int, Entity]) -> None:
        self._handles = handles
        self._form: Any = leaf.scalar_form
        self._world, self._takes_starting = world, bool(leaf.injected)
        self._defaults = {param.name: param.default for param in leaf.params}
        self._points = [param.name for param in leaf.params if takes_place(param)]
        self._numbers = [param.name for param in leaf.params if param.type == "number"]
        self._kinds = [param.name for param in leaf.params if param.type == "kind"]

    def carry_out(self, orders: Sequence[tuple[int, int, str, dict[str, Any], bool]]) -> bool:
        """Takes them as Orders holds them. False, with nothing done, if an argument is odd."""
        world, calls = self._world, []
        for id, _, _, arguments, is_starting in orders:
            values = {**self._defaults, **arguments}
            for name in self._points:
                value = values[name]
                values[name] = place = value._place() if type(value) is Entity else point(value)
                if place is None:
                    return False
            for name in self._numbers:
                value = values[name]
                if (
                    type(value) is not int and type(value) is not float
                ) or not -HUGE < value < HUGE:
                    return False
            for name in self._kinds:
                if world.is_group(values[name]):
                    return False
            if self._takes_starting:
                values["starting"] = is_starting
            calls.append((self._handles[id].row, values))
        for row, values in calls:
            self._form(world, row, **values)
        return True
