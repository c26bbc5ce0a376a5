"""Scenes and frames of a running simulation."""

from __future__ import annotations

import itertools
import traceback
from collections.abc import Sequence
from typing import Any

import numpy as np

from bt_ai import __version__
from bt_ai.declarations.looks import Look
from bt_ai.errors import TickError
from bt_ai.events import Event
from bt_ai.frames.agent_records import AgentRecordBatch, BatchedRecords
from bt_ai.frames.frame import (
    DETAILED_AGENTS,
    DRAWN_COLUMNS,
    ArchetypeInfo,
    Failure,
    Frame,
    SceneInfo,
)
from bt_ai.frames.stored_values import frozen, kept, kept_seen
from bt_ai.simulation.orders import SLOT, OrderBatch
from bt_ai.simulation.population import Population
from bt_ai.simulation.run import Run
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch, objects

_MOTION_UP_TO = 5_000
"""With more entities than this, what is drawn only for the selected one is kept only for a few."""


def scene_of(run: Run) -> SceneInfo:
    world, infos = run.world, []
    playable = {kind for pack in run.spec.packs for kind in pack.playable}
    for template in world.templates:
        archetype, group = run.spec.archetypes.get(template.name), run.groups.get(template.name)
        infos.append(
            ArchetypeInfo(
                template.name,
                template.kind,
                archetype.look if archetype else Look(),
                group.spec.nodes if group else (),
                dict(archetype.params) if archetype else {},
                group.spec.doc if group else "",
                not playable.isdisjoint((template.name, template.kind)),
            )
        )
    width, height = world.size.tolist()
    return SceneInfo(
        run.spec.name,
        tuple(infos),
        (width, height),
        world.edges,
        world.rate,
        tuple(overlay for pack in run.spec.packs for overlay in pack.overlays),
        sources=dict(run.spec.sources),
        about={
            "bt-ai": __version__,
            "engine": run.engine,
            "kernels": world.kernels,
            "seed": str(world.seed),
        },
    )


def frame_of(run: Run, scene: SceneInfo) -> Frame:
    """Only what a picture needs."""
    return FrameCapture(run, scene).frame(detailed=0)


def failure_of(error: BaseException) -> Failure:
    lines = traceback.format_exception(error.__cause__ or error)
    if isinstance(error, TickError):
        return Failure(str(error), error.entity, error.node, "".join(lines))
    return Failure(f"{type(error).__name__}: {error}", traceback="".join(lines))


class FrameCapture:
    """Takes frames of one run. What has not changed is shared with the frame before."""

    def __init__(self, run: Run, scene: SceneInfo | None = None) -> None:
        self.run = run
        self.watched: set[int] = set()
        """Those whose record is kept however many agents there are."""
        self._last: Frame | None = None
        self._focus(scene or scene_of(run))

    def _focus(self, scene: SceneInfo) -> None:
        run = self.run
        self.scene, self._spec, self._kernels = scene, run.spec, run.world.kernels
        named = {name for overlay in scene.overlays for name in (overlay.source, overlay.arc)}
        always = {name for o in scene.overlays if o.always for name in (o.source, o.arc)}
        columns = run.world.table.columns
        self._few_columns = [*DRAWN_COLUMNS, *(name for name in columns if name in always)]
        self._columns = list(
            dict.fromkeys([*DRAWN_COLUMNS, "velocity", "steer", "steer_weight"])
            | dict.fromkeys(name for name in columns if name in named)
        )
        self._state = [overlay.source for overlay in scene.overlays]
        self._has_own_code = {
            name
            for name, group in run.groups.items()
            if not all(leaf.kernel for leaf in group.spec.leaves.values())
        }

    def frame(
        self,
        *,
        edits: Sequence[str] = (),
        failure: Failure | None = None,
        detailed: int = DETAILED_AGENTS,
    ) -> Frame:
        run, world, last = self.run, self.run.world, self._last
        if run.spec is not self._spec or world.kernels != self._kernels:
            self._focus(scene_of(run))
        arrays = world.table.arrays
        names = self._columns if len(world) <= _MOTION_UP_TO else self._few_columns
        columns = {name: arrays[name].copy() for name in names}
        groups = [group for group in run.groups.values() if len(group.members)]
        if sum(len(group.members) for group in groups) <= detailed:
            batches = [self._batch(group, group.members) for group in groups]
        else:
            watched = np.array(sorted(self.watched | {failure.agent if failure else 0}), np.int64)
            batches = [
                self._batch(group, ids)
                for group in groups
                if len(ids := watched[_among(watched, group.members)])
            ]
        params: Any = {name: group.params for name, group in run.groups.items()}
        if last and _are_equal(params, last.params):
            params = last.params
        else:
            params = {name: _frozen(values) for name, values in params.items()}
        state = {key: world.state[key] for key in self._state if key in world.state}
        self._last = Frame(
            self.scene,
            world.tick,
            world.time,
            columns,
            BatchedRecords(self.scene, columns, batches),
            params,
            _frozen_if_changed(world.shared, last.shared if last else None),
            self._events(),
            _copied(world.walls, last.walls if last else None),
            {k: _copied(v, last.state.get(k) if last else None) for k, v in state.items()},
            edits,
            failure,
            bool(world.over),
            _frozen_if_changed(world.metrics, last.metrics if last else None),
            self._close_up(names),
        )
        return self._last

    def _close_up(self, taken: list[str]) -> dict[str, Array]:
        if taken is self._columns or not self.watched:
            return {}
        world = self.run.world
        rows = world.rows_of(np.array(sorted(self.watched), np.int64))
        names = ["id", *(name for name in self._columns if name not in taken)]
        return {name: world[name][rows[rows >= 0]] for name in names}

    def _batch(self, group: Population, ids: Array) -> AgentRecordBatch:
        engine, listed = group.engine, ids.tolist()
        if (
            group.archetype.name in self._has_own_code
        ):  # a leaf may write keys that were not declared
            boards = [engine.blackboard(id) for id in listed]
            keys = dict.fromkeys(itertools.chain.from_iterable(boards))
            values = {str(key): kept([board.get(key) for board in boards]) for key in keys}
        else:
            values = {key: kept(engine.values(key, ids)) for key in group.spec.blackboard}
        orders = group.orders.batches
        if len(ids) < len(group.members):
            orders = [_only(batch, ids) for batch in orders if batch.name != SLOT]
        table = engine.table(ids)
        if group.archetype.name in self._has_own_code:
            table = table._replace(seen=list(map(kept_seen, table.seen)))
        if table.seen_by_many and len(self.run.world) < self.run.world.next_id - 1:
            seen = [(slot, who, self._named(what)) for slot, who, what in table.seen_by_many]
            table = table._replace(seen_by_many=seen)
            orders = [
                batch._replace(arguments={k: self._named(v) for k, v in batch.arguments.items()})
                for batch in orders
            ]
        return AgentRecordBatch(listed, table, values, list(orders))

    def _named(self, seen: Any) -> Any:
        """The frame tells the kind of each entity by its id, but not of those that are gone."""
        if not isinstance(seen, ValueBatch):
            return tuple(map(self._named, seen))
        if (
            seen.form == "entity"
            and ((self.run.world.rows_of(seen.data) < 0) & (seen.data > 0)).any()
        ):
            return objects(seen.items(len(seen.data), self.run.entity))
        return seen

    def _events(self) -> Sequence[Event]:
        world, events = self.run.world, []
        for batch in world.log.at(world.tick):
            if len(batch.ids) > DETAILED_AGENTS:
                chosen = np.isin(batch.ids, list(self.watched))
                chosen[:20] = True
                data = {
                    k: v[chosen] if isinstance(v, np.ndarray) else v for k, v in batch.data.items()
                }
                batch = batch._replace(ids=batch.ids[chosen], data=data)
            events += [Event(e.tick, e.name, e.entity, _frozen(e.data)) for e in batch.events()]
        return events


def _among(ids: Array, members: Array) -> Array:
    found: Array = members.take(members.searchsorted(ids), mode="clip") == ids
    return found


def _only(batch: OrderBatch, ids: Array) -> OrderBatch:
    places = batch.ids.searchsorted(ids[_among(ids, batch.ids)]) if len(batch.ids) else ids[:0]
    arguments = {key: many.take(places) for key, many in batch.arguments.items()}
    return OrderBatch(batch.node, batch.name, batch.ids[places], arguments)


def _frozen(values: Any) -> dict[str, Any]:
    return {key: frozen(value) for key, value in values.items()}


def _frozen_if_changed(values: Any, former: Any) -> Any:
    return former if _are_equal(values, former) else _frozen(values)


def _are_equal(values: Any, former: Any) -> bool:
    try:
        return bool(values == former)
    except ValueError:  # an array among them
        return False


def _copied(array: Array, former: Array | None) -> Array:
    is_same = former is not None and former.shape == array.shape
    if former is not None and is_same and former.tobytes() == array.tobytes():
        return former
    return array.copy()
