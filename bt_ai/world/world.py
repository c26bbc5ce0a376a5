"""The world that senses read and systems change."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from bt_ai import limits
from bt_ai.chance import draw, site_key
from bt_ai.declarations.columns import CORE_COLUMNS, TURN_SMOOTHING
from bt_ai.declarations.pack import EntityGroup, GroupKind
from bt_ai.errors import UsageError
from bt_ai.world import neighbours
from bt_ai.world.acceleration import FAST_FROM, is_numba_wanted, numba_kernels
from bt_ai.world.barriers import Barriers
from bt_ai.world.event_log import Batch, EventLog, PackMessage
from bt_ai.world.geometry import Array, all_true, direction
from bt_ai.world.neighbours import Pairs
from bt_ai.world.requests import SpawnRequest, Withdrawal
from bt_ai.world.routes.cache import PathFinders
from bt_ai.world.sums import NeighbourSums, neighbour_sums
from bt_ai.world.table import Table
from bt_ai.world.tile_map import TileMap

Result = TypeVar("Result")
CLOSED_DOORS = "navigation.closed_doors"
"""The key in `state` of the segments of closed doors, as rows of id, x1, y1, x2, y2."""

_WORDS = "words"
_FEW_DRAWS = 12
_purpose_key = lru_cache(maxsize=256)(site_key)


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


class World:
    """What a pack sees of a simulation: its entities, walls, time, rules and state.

    Entities are rows, and `world["name"]` is a column. Rows hold only until the end of the step.
    """

    def __init__(self, size: Iterable[float], edges: str, rate: float, seed: int) -> None:
        self.size: Array = np.array(list(size), float)
        self.edges, self.rate, self.seed = edges, rate, seed
        self.dt = 1 / rate
        self.tick = 0
        self.over = False
        """Set it to end the game."""
        self.walls: Array = np.empty((0, 4))
        """Rows of x1, y1, x2, y2."""
        self.level: TileMap | None = None
        """The scenario's map, if it has one."""
        self.rules: dict[str, Any] = {}
        self.shared: dict[str, Any] = {}
        self.metrics: dict[str, Any] = {}
        """Numbers for `sim.metrics`. Each event's name counts its events here."""
        self.state: dict[str, Any] = {}
        """A pack's own plain data and arrays. All of it goes into snapshots."""
        self._table = Table()
        self._table.declare(CORE_COLUMNS)
        self.templates: list[Template] = []
        """By the number in the `breed` column."""
        self.groups: dict[str, EntityGroup] = {}
        """The packs' groups, but for those whose name the scenario gives to a kind."""
        self._outbox: list[PackMessage] = []
        self._spawn_requests: list[SpawnRequest] = []
        self._withdrawals: list[Withdrawal] = []
        self._log = EventLog()
        self._next_id = 1
        self._wants_numba = is_numba_wanted()
        self._arriving_count = 0
        self._arriving: list[tuple[int, dict[str, Any]]] = []
        self._leaving: list[Array] = []
        self._cache: dict[Hashable, Any] = {}
        self._tiled, self._tiled_from = np.empty((0, 2)), self.size
        self._barriers: tuple[list[bytes], Barriers] | None = None
        self._path_finders: tuple[list[object], PathFinders] | None = None
        self._members: dict[str, Array] = {}

    def __getitem__(self, column: str) -> Array:
        return self._table.arrays[column]

    def __contains__(self, column: str) -> bool:
        return column in self._table.columns

    def __len__(self) -> int:
        return self._table.count

    @property
    def time(self) -> float:
        """Seconds since the start."""
        return self.tick / self.rate

    def _fast(self) -> ModuleType | None:
        """The module of numba kernels, if a world of this size uses them."""
        return numba_kernels() if self._wants_numba and self._table.count >= FAST_FROM else None

    @property
    def period(self) -> Array | None:
        """The size, if the edges wrap."""
        return self.size if self.edges == "wrap" else None

    @property
    def barriers(self) -> Barriers:
        """The index of walls, obstacles and closed doors as they now are. Ask it by `raycast`."""
        rows, doors = self.rows("obstacle"), self.state.get(CLOSED_DOORS)
        parts = [np.asarray(self.walls), self.size[: 2 * (self.edges == "wrap")]]
        parts += [self.id[rows], self.position[rows], self.radius[rows]] if len(rows) else []
        key = [part.tobytes() for part in parts] + ([] if doors is None else [doors.tobytes()])
        if self._barriers is None or self._barriers[0] != key:
            obstacles = np.column_stack(parts[2:]) if len(rows) else None
            self._barriers = key, Barriers(self.walls, doors, obstacles, self.period)
        return self._barriers[1]

    @property
    def path_finders(self) -> PathFinders:
        """Ways round the walls, and round the obstacles that are at rest."""
        rows = self.rows("obstacle")
        rows = rows[~self.velocity[rows].any(axis=1)] if len(rows) else rows
        parts = [np.asarray(self.walls), self.size]
        parts += [self.id[rows], self.position[rows], self.radius[rows]] if len(rows) else []
        key = [*[part.tobytes() for part in parts], self.edges, id(self.level)]
        if self._path_finders is None or self._path_finders[0] != key:
            obstacles = np.column_stack(parts[2:]) if len(rows) else None
            barriers = Barriers(self.walls, None, obstacles, self.period)
            self._path_finders = key, PathFinders(barriers, self.size, self.edges, self.level)
        return self._path_finders[1]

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

    @property
    def words(self) -> Sequence[str]:
        """All that the `word` columns have held, in order of first use."""
        words: Sequence[str] = self.state.get(_WORDS, ())
        return words

    def word_of(self, number: int) -> str | None:
        """The word that a `word` column's number stands for."""
        return self.words[number - 1] if 0 < number <= len(self.words) else None

    def stored(self, column: str, value: Any) -> Any:
        """A value as its column holds it, which for a word is its number."""
        if not self._table.columns[column].word or not isinstance(value, str):
            return value
        if value and value not in self.words:
            self.state[_WORDS] = [*self.words, value]
        return self.words.index(value) + 1 if value else 0

    def is_group(self, word: object) -> bool:
        return type(word) is str and word in self.groups

    def names(self, ids: Array) -> Callable[[int], str]:
        """For an Explained's reason: gives "thief 3" for `ids[place]`, even after the step."""
        rows, templates = self.rows_of(ids), self.templates
        archetypes = self["breed"].take(rows)
        return lambda place: (
            f"{templates[archetypes[place]].kind} {ids[place]}" if rows[place] >= 0 else "nobody"
        )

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
        side = self[self.groups[kind].by].item(row) if self.is_group(kind) else None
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

    def offset(self, rows: Array, places: ArrayLike) -> Array:
        """From each row to its place, the short way round."""
        offset: Array = places - self.position.take(rows, axis=0)
        if self.edges == "wrap":
            size = self._sizes(len(offset)) if offset.ndim == 2 else self.size
            offset -= size * np.rint(offset / size)
        return offset

    def _sizes(self, count: int) -> Array:
        """The size, once for each of some rows: numpy is slow to broadcast over an axis of two."""
        if len(self._tiled) < count or self._tiled_from is not self.size:
            self._tiled, self._tiled_from = np.tile(self.size, (count + count // 4, 1)), self.size
        return self._tiled[:count]

    def facing(self, rows: Array) -> Array:
        """Each row's heading as a vector of length 1."""
        if 4 * len(rows) < self._table.count:
            return direction(self.heading[rows])
        return self.cached("facing", lambda: direction(self.heading)).take(rows, axis=0)

    def neighbours(
        self, rows: Array, among: str | Array, radius: float, most: int | None = None
    ) -> Pairs:
        """All of a kind, or of some rows, within `radius` of each row, but for itself.

        To bound the work in a crush, only the `most` oldest in each cell of the grid are seen.
        """
        return neighbours.within(self, rows, self.rows(among), radius, most)

    def count_near(
        self, rows: Array, among: str | Array, radius: float, up_to: float = np.inf
    ) -> Array:
        """How many `neighbours` each has. Counting only `up_to` some number is quick in a crush."""
        return neighbours.count(self, rows, self.rows(among), radius, up_to)

    def neighbour_sums(
        self,
        rows: Array,
        among: str | Array,
        radius: float,
        view: float = 360,
        close: float = 0,
        most: int | None = None,
    ) -> NeighbourSums:
        """Sums over the `neighbours` inside a field of view `view` degrees wide."""
        sizes = float(radius), float(view), float(close)
        return neighbour_sums(self, rows, self.rows(among), *sizes, most)

    def nearest(self, rows: Array, among: str | Array) -> Array:
        """The nearest other row of a kind, or of some sorted rows, to each row; or -1."""
        return neighbours.nearest(self.position, rows, self.rows(among), self.period)

    def nearest_to(self, row: int, among: list[int]) -> int:
        """As `nearest` for one row and a sorted list of rows, but it gives an id, or 0."""
        arrays, period = self._table.arrays, self.size if self.edges == "wrap" else None
        if len(among) <= neighbours.FEW_TARGETS:
            found = neighbours.nearest_of_few(arrays["position"], row, among, period)
        else:
            found = self.nearest(np.array([row]), np.array(among)).item()
        return 0 if found < 0 else arrays["id"].item(found)  # type: ignore[no-any-return]

    def cached(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Shares work between senses and orders. It is forgotten whenever a system has run."""
        if key not in self._cache:
            self._cache[key] = compute()
        result: Result = self._cache[key]
        return result

    def random(self, rows: Array, purpose: str) -> Array:
        """A number in [0, 1) for each row, the same for one entity, purpose and tick."""
        return self._draw(self.id[rows], purpose)

    def chance(self, purpose: str, count: int = 1) -> Array:
        """Numbers in [0, 1) that belong to no entity, the same for one purpose and tick."""
        return self._draw(np.arange(count), f"world {purpose}")

    def _draw(self, ids: Array, purpose: str) -> Array:
        seed, site, tick = self.seed, _purpose_key(purpose), self.tick
        if ids.ndim == 1 and len(ids) <= _FEW_DRAWS:
            return np.array([draw(seed, id, site, tick) for id in ids.tolist()])
        drawn: Array = draw(seed, ids.astype(np.uint64), site, tick)
        return drawn

    def emit(self, name: str, rows: Array | None = None, **data: Any) -> None:
        """An event about each row, or one about nobody. An array in `data` has an item for each."""
        self._record(
            Batch(self.tick, name, np.zeros(1, int) if rows is None else self.id[rows], data)
        )

    def send(
        self,
        name: str,
        rows: Array,
        value: Any = None,
        senders: ArrayLike = 0,
        positions: ArrayLike | None = None,
        *,
        at_once: bool = False,
    ) -> None:
        """A message to each row, for its next think. An array as `value` has an item for each.

        `senders` are ids, and `positions` by default theirs. With `at_once`, only handlers hear it,
        at the end of this step and before anyone is removed.
        """
        ids = np.full(len(rows), senders, np.int64)
        places = (
            self.positions_of(ids)
            if positions is None
            else np.full((len(rows), 2), positions, float)
        )
        values = value.tolist() if isinstance(value, np.ndarray) else [value] * len(rows)
        if isinstance(value, np.ndarray) and value.ndim == 2:
            values = list(map(tuple, values))
        if len(rows):
            self._outbox.append(PackMessage(name, self.id[rows], values, ids, places, at_once))

    def _record(self, batch: Batch) -> None:
        if len(batch.ids):
            self.metrics[batch.name] = self.metrics.get(batch.name, 0) + len(batch.ids)
            self._log.add(batch)

    def spawn(self, name: str, at: ArrayLike, **columns: ArrayLike) -> Array:
        """Add an entity at each point, at the end of the step. Returns their ids."""
        archetype = self._archetype_of(name)
        for unknown in columns.keys() - self._table.columns.keys():
            raise UsageError(f"entities have no column '{unknown}'")
        template, places = self.templates[archetype], np.array(at, float).reshape(-1, 2)
        if len(self) + self._arriving_count + len(places) > limits.ENTITIES:
            raise UsageError(f"a world holds at most {limits.ENTITIES:,} entities")
        ids = np.arange(self._next_id, self._next_id + len(places))
        self._next_id += len(places)
        drawn = {key: self._between(ids, key, *ends) for key, ends in template.ranges.items()}
        given = {**template.body, **drawn, **columns}
        values: dict[str, Any] = {k: np.array(self.stored(k, v)) for k, v in given.items()}
        values |= {"id": ids, "breed": archetype, "position": places}
        self._arriving.append((len(ids), values))
        self._arriving_count += len(ids)
        return ids

    def body_of(self, name: str) -> dict[str, Any]:
        """The body that `spawn` gives, but for values that are drawn for each entity."""
        defaults = {
            key: column.default for key, column in self._table.columns.items() if column.body
        }
        return defaults | dict(self.templates[self._archetype_of(name)].body)

    def _archetype_of(self, name: str) -> int:
        exact = [n for n, each in enumerate(self.templates) if each.name == name]
        archetypes = exact or [n for n, each in enumerate(self.templates) if each.kind == name]
        if not archetypes:
            known = ", ".join(each.name for each in self.templates)
            raise UsageError(f"this scenario has no '{name}' to spawn. It has: {known}.")
        return archetypes[0]

    def _between(self, ids: Array, column: str, low: float, high: float) -> Array:
        return low + (high - low) * self._draw(ids, f"body {column}")

    def remove(self, rows: Array) -> None:
        """Take entities out at the end of the step."""
        if len(rows):
            self._leaving.append(self.id[rows])

    def request_spawn(self, request: SpawnRequest) -> None:
        """Place a spawn item at the end of the step. Ids go by the spawners' ids."""
        self._spawn_requests.append(request)

    def withdraw(self, rows: Array, **columns: float) -> None:
        """Take entities offstage at the end of the step, to start afresh once `present` again.

        Their trees, inboxes, blackboards and columns are reset, but for their bodies and places.
        """
        if len(rows):
            self._withdrawals.append(Withdrawal(self.id[rows], columns))

    def leaving(self) -> Array:
        """The rows that will be removed at the end of this step."""
        return (
            self.rows_of(np.unique(np.concatenate(self._leaving))) if self._leaving else self.id[:0]
        )
