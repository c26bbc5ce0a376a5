"""A pack: leaves, senses and game rules that an agent or a scenario takes in with `uses`."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, overload

from bt_ai.declarations.columns import CORE_COLUMNS, Column
from bt_ai.declarations.leaves import Function, Leaf, describe
from bt_ai.declarations.looks import SHAPES, Look, Overlay, Shape

Phase = Literal["start", "prepare", "sensing", "steering", "motion", "contacts", "rules"]


@dataclass(frozen=True)
class PassiveKind:
    """A kind that has no tree unless a scenario gives it one."""

    name: str
    body: Mapping[str, Any]
    look: Look


@dataclass(frozen=True)
class EntityGroup:
    """A set of entities whose members depend on which agent asks, such as `allies`.

    See `Pack.group`.
    """

    by: str
    members: Callable[..., Any]


class GroupKind(str):
    """An EntityGroup's members for the agents who share one value of its column, such as one team.

    World takes it as it takes a kind.
    """

    name: str
    value: float

    def __new__(cls, name: str, value: float) -> GroupKind:
        kind = super().__new__(cls, f"{name} of {value}")
        kind.name, kind.value = name, value
        return kind


@dataclass(eq=False)
class Pack:
    """A named set of leaves, senses, columns, kinds and systems. docs/packs.md shows one."""

    name: str
    doc: str = ""
    requires: Iterable[Pack] = ()
    columns: Iterable[Column] = ()
    rules: Mapping[str, Any] = field(default_factory=dict)
    """Settings with their defaults, which a scenario changes under `rules:`."""
    shapes: Mapping[str, Shape] = field(default_factory=dict)
    overlays: Iterable[Overlay] = ()
    playable: Iterable[str] = ()
    """Kinds for which one of its systems turns the `keys` column into orders."""
    _: KW_ONLY
    reads_keys: bool = False
    """Agents that use it are playable, and go on ticking their trees while they are piloted."""
    messages: Iterable[str] = ()
    """The names of those that it sends."""
    yields_kinds: bool = False
    """Another pack's kind wins over one of its own that has the same name."""
    only_for: Mapping[str, Iterable[str]] = field(default_factory=dict)
    """By kind, the leaves and senses that its systems serve for that kind alone."""
    needs_body: Mapping[str, Iterable[str]] = field(default_factory=dict)
    """By body field, the leaves that do nothing for a body without it."""
    makes_walls: bool = False
    """Its systems replace the scenario's walls."""
    leaves: dict[str, Leaf] = field(default_factory=dict, init=False)
    kinds: dict[str, PassiveKind] = field(default_factory=dict, init=False)
    groups: dict[str, EntityGroup] = field(default_factory=dict, init=False)
    systems: list[tuple[Phase, Callable[..., None]]] = field(default_factory=list, init=False)
    metrics: dict[str, Callable[..., Any]] = field(default_factory=dict, init=False)
    drawings: dict[str, Callable[..., Any]] = field(default_factory=dict, init=False)

    def kind(self, name: str, *, shape: str = "circle", colour: str = "", **body: Any) -> None:
        """Declare a kind that this pack's senses and systems speak of."""
        look = Look({**SHAPES, **self.shapes}[shape], colour)
        self.kinds[name] = PassiveKind(name, body, look)

    @overload
    def sense(self, function: Function, /) -> Function: ...
    @overload
    def sense(self, /, *, scalar: Callable[..., Any]) -> Callable[[Function], Function]: ...
    def sense(self, function: Any = None, /, *, scalar: Any = None) -> Any:
        """Declare `function(world, rows, ...)`, which returns a value for each row.

        It must not change the world, and a row's value must not depend on which other rows are
        asked. `scalar(world, row, ...)` is an optional quick form for one agent, equal to the bit.
        It takes the same arguments in the same order.
        """

        def declare(target: Function) -> Function:
            leaf = describe(target, "sense", target.__name__, kernel=True)
            self.leaves[leaf.name] = dataclasses.replace(leaf, scalar_form=scalar)
            return target

        return declare if function is None else declare(function)

    def order(
        self,
        *,
        succeeds: str = "",
        fails: str = "",
        instant: bool = False,
        claims: str = "",
        seldom_fails: bool = False,
        takes_item: bool = False,
        scalar: Callable[..., None] | None = None,
    ) -> Callable[[Function], Function]:
        """Declare a leaf as data: when it fails, when it succeeds, and the order it gives if not.

        `fails` and `succeeds` are expressions over its arguments, senses and `starting`. An
        `instant` leaf gives its order and succeeds; any other gives it and keeps running. After all
        have thought, `function(world, rows, ...)` is called once for each node that gave the order,
        in tree order, and writes it into columns for a system to carry out. With `seldom_fails`,
        `bt-ai check` warns of what lies below it as if it had no `fails`. `takes_item` is for the
        bundled `spawn`, whose value is a spawn item, and may change.

        `scalar(world, row, ...)` is an optional quick form for one agent, equal to the bit. It may
        be called when few give the order, and its numbers and points are all finite. An entity
        comes as a handle with a `row` and an `id`, or as None.
        """

        def declare(target: Function) -> Function:
            leaf = describe(target, "order", target.__name__, kernel=True)
            self.leaves[leaf.name] = dataclasses.replace(
                leaf,
                succeeds=succeeds,
                fails=fails,
                instant=instant,
                claims=claims,
                seldom_fails=seldom_fails,
                takes_item=takes_item,
                scalar_form=scalar,
            )
            return target

        return declare

    def group(self, *, by: str) -> Callable[[Function], Function]:
        """Declare `function(world, value)` as a word that can stand wherever a kind can.

        It tells, for every row of the world, whether that row is in the group of an asker whose
        column `by` holds `value`. A scenario's kind of the same name wins.
        """

        def declare(target: Function) -> Function:
            self.groups[target.__name__] = EntityGroup(by, target)
            return target

        return declare

    def system(self, phase: Phase) -> Callable[[Function], Function]:
        """Declare `function(world)`, run in this phase of every step (`start`: once, at load)."""

        def declare(target: Function) -> Function:
            self.systems.append((phase, target))
            return target

        return declare

    def drawing(self, source: str) -> Callable[[Function], Function]:
        """Declare `function(world, rows)` as the `source` of a `segments` overlay.

        It returns rows of id, x1, y1, x2, y2 for those entities, and changes nothing. It is called
        only when a frame is captured, and in a large world only for those being watched.
        """

        def declare(target: Function) -> Function:
            self.drawings[source] = target
            return target

        return declare

    def metric(self, function: Function) -> Function:
        """Declare `function(world) -> number`, measured whenever `sim.metrics` is read."""
        self.metrics[function.__name__] = function
        return function


def with_requirements(packs: Iterable[Pack]) -> tuple[Pack, ...]:
    """Each pack once, after those that it requires."""
    ordered: dict[Pack, None] = {}
    for pack in packs:
        ordered |= dict.fromkeys(with_requirements(pack.requires))
        ordered[pack] = None
    return tuple(ordered)


def columns_with(packs: Iterable[Pack]) -> list[Column]:
    """The columns of a world that uses these packs: the core ones, and then theirs."""
    return [*CORE_COLUMNS, *(column for pack in packs for column in pack.columns)]


def functions_of(packs: Iterable[Pack]) -> list[Callable[..., Any]]:
    """Their systems and metrics: all their code that is no leaf's, and can change a run."""
    return [
        function
        for pack in packs
        for function in (*(system for _, system in pack.systems), *pack.metrics.values())
    ]


def clash_among(packs: Iterable[Pack]) -> str:
    """Why two of them cannot be used together, or "" if all can."""
    for first, second in itertools.combinations(packs, 2):
        own = {column.name: column for column in first.columns}
        alike = (column for column in second.columns if column.name in own)
        if both := [c.name for c in alike if repr(own[c.name]) != repr(c)]:
            listed = ", ".join(f"'{name}'" for name in sorted(both))
            return (
                f"the packs '{first.name}' and '{second.name}' cannot be used together: "
                f"each keeps its own {listed}, by rules of its own"
            )
    return ""
