"""A world's entities as rows of columns: their ids, kinds, groups and params."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from bt_ai.declarations.columns import CORE_COLUMNS, TURN_SMOOTHING
from bt_ai.declarations.pack import EntityGroup, GroupKind
from bt_ai.world.geometry import Array, all_true
from bt_ai.world.table import Table

Result = TypeVar("Result")
_WORDS = "words"


class Template(NamedTuple):
    """The kind, body and params from which the world makes an entity.

    Each of `ranges` is a body value drawn for each entity.
    """

    name: str
    kind: str
    body: Mapping[str, Any]
    ranges: Mapping[str, tuple[float, float]]
    params: Mapping[str, Any]
    variant: str = ""
    """The name that users know it by, if several templates share one agent file."""
    think_every: int = 1
    has_tree: bool = False
    packs: tuple[str, ...] = ()
    """The names of those that its agent file takes in."""
    kinds_named: tuple[str, ...] = ()
    """The kinds and groups that its tree asks about. Empty if it may ask about any."""


class Rows:
    """The part of a World that tells who is there, and holds their columns."""

    def __init__(self, rate: float) -> None:
        self.rate, self.dt = rate, 1 / rate
        self.state: dict[str, Any] = {}
        """A pack's own plain data and arrays. All of it goes into snapshots."""
        self.templates: list[Template] = []
        """By the number in the `breed` column."""
        self.groups: dict[str, EntityGroup] = {}
        """The packs' groups, but for those whose name the scenario gives to a kind."""
        self._table = Table()
        self._table.declare(CORE_COLUMNS)
        self._cache: dict[Hashable, Any] = {}
        self._members: dict[str, Array] = {}

    def __getitem__(self, column: str) -> Array:
        return self._table.arrays[column]

    def __contains__(self, column: str) -> bool:
        return column in self._table.columns

    def __len__(self) -> int:
        return self._table.count

    @property
    def id(self) -> Array:
        return self._table.arrays["id"]

    @property
    def position(self) -> Array:
        return self._table.arrays["position"]

    @property
    def velocity(self) -> Array:
        return self._table.arrays["velocity"]

    @property
    def heading(self) -> Array:
        return self._table.arrays["heading"]

    @property
    def radius(self) -> Array:
        return self._table.arrays["radius"]

    def members(self, kind: str) -> Array:
        """The rows of a kind or a variant, even those offstage."""
        if isinstance(kind, GroupKind):
            group, value = self.groups[kind.name], kind.value
            return self.cached(
                ("group", kind), lambda: np.asarray(group.members(self, value)).nonzero()[0]
            )
        if kind not in self._members:
            matches = np.array(
                [kind in (each.name, each.kind, each.variant) for each in self.templates], bool
            )
            self._members[kind] = matches.take(self["breed"]).nonzero()[0]
            self._members[kind].flags.writeable = False
        return self._members[kind]

    def rows(self, kind: str | Array) -> Array:
        """The rows of a kind or a variant that are in play."""
        if not isinstance(kind, str):
            return kind
        members = self._members.get(kind) if type(kind) is str else None
        if members is None:
            members = self.members(kind)
        present = self._table.arrays["present"]
        return members if all_true(present) else members[present[members]]

    def rows_for(self, row: int, kind: str) -> list[int]:
        """As `rows`, in a list, and with a group's name meaning what it does to one asker."""
        group = self.groups.get(kind) if type(kind) is str else None
        side = None if group is None else self._table.arrays[group.by].item(row)
        found: list[int] | None = self._cache.get(key := ("rows for", kind, side))
        if found is None:
            among = kind if side is None else GroupKind(kind, side)
            found = self._cache[key] = self.rows(among).tolist()
        return found

    def rows_of(self, ids: int | Sequence[int] | Array) -> Array:
        """The row of each id, or -1 for nobody."""
        return self._table.rows_of(ids)

    def ids_of(self, rows: Array) -> Array:
        """The id in each row, or 0 for -1."""
        return self._table.ids_of(rows)

    def positions_of(self, ids: int | Sequence[int] | Array) -> Array:
        """NaN for nobody, and for those offstage."""
        rows = self.rows_of(ids)
        places = self.position.take(rows, axis=0)
        in_play = self["present"].take(rows) & (rows >= 0)
        if not all_true(in_play):
            places[(~in_play).nonzero()[0]] = np.nan
        return places

    def is_group(self, word: object) -> bool:
        return type(word) is str and word in self.groups

    def names(self, ids: Array) -> Callable[[int], str]:
        """For an Explained's reason: gives "thief 3" for `ids[place]`, even after the step."""
        rows, templates = self.rows_of(ids), self.templates
        archetypes = self["breed"].take(rows)
        return lambda place: (
            f"{templates[archetypes[place]].kind} {ids[place]}" if rows[place] >= 0 else "nobody"
        )

    @property
    def words(self) -> Sequence[str]:
        """All that the `word` columns have held, in order of first use."""
        words: Sequence[str] = self.state.get(_WORDS, ())
        return words

    def word_of(self, number: int) -> str | None:
        """The word that a `word` column's number stands for."""
        words: Sequence[str] = self.state.get(_WORDS, ())
        return words[number - 1] if 0 < number <= len(words) else None

    def stored(self, column: str, value: Any) -> Any:
        """A value as its column holds it, which for a word is its number."""
        if not self._table.columns[column].word or not isinstance(value, str):
            return value
        if value and value not in self.words:
            self.state[_WORDS] = [*self.words, value]
        return self.words.index(value) + 1 if value else 0

    def param(self, rows: Array, name: str) -> Array:
        """Each row's value of one of its agent's params, or NaN if it has none."""
        values: Array = np.array([each.params.get(name, np.nan) for each in self.templates], float)
        return values.take(self["breed"][rows])

    def think_time(self, rows: Array) -> Array:
        """The seconds from one of each row's thinks to the next, for which its orders stand."""
        every: Array = np.array([each.think_every for each in self.templates])
        return every.take(self["breed"][rows]) * self.dt

    def turn_time(self, rows: Array | slice) -> Array | float:
        """The seconds over which each row spreads a turn: a tick, or its `turn_smoothing`."""
        if not self._smooths_turns():
            return self.dt
        seconds: Array = np.fmax(self["turn_smoothing"][rows], self.dt)
        return seconds

    def _smooths_turns(self) -> bool:
        table = self._table
        is_ours = table.columns["turn_smoothing"] is TURN_SMOOTHING
        return is_ours and len(table.arrays["turn_smoothing"].nonzero()[0]) > 0

    def cached(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Shares work between senses and orders. It is forgotten whenever a system has run."""
        if key not in self._cache:
            self._cache[key] = compute()
        result: Result = self._cache[key]
        return result
