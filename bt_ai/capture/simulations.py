"""Frames of a running simulation."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from bt_ai import __version__
from bt_ai.batches import SLOT, Array, OrderBatch, ValueBatch, as_batch, objects
from bt_ai.capture.drawings import pack_drawings
from bt_ai.capture.frame_capture import MOST_MESSAGES, FrameCapture, TickState
from bt_ai.declarations.looks import Look
from bt_ai.events import Event
from bt_ai.frames.agent_records import AgentRecordBatch, BatchedRecords
from bt_ai.frames.frame import (
    DETAILED_AGENTS,
    DRAWN_COLUMNS,
    ArchetypeInfo,
    Frame,
    SceneInfo,
    SentMessage,
    SolidAreas,
)
from bt_ai.frames.packed_columns import ColumnCopier
from bt_ai.frames.record_values import DRAWINGS, INBOX, LOCAL, inbox_value
from bt_ai.frames.stored_values import UNCHANGING, frozen, kept
from bt_ai.render.candidates import first_asker
from bt_ai.simulation.entity import Entity
from bt_ai.simulation.mail import ARRIVAL
from bt_ai.simulation.population import Population
from bt_ai.simulation.run import Run

_UNCHANGING = UNCHANGING | {Entity}
_MOTION_UP_TO = 5_000
"""With more entities than this, what is drawn only for the selected one is kept only for a few."""


def scene_of(run: Run, earlier: SceneInfo | None = None) -> SceneInfo:
    world, infos = run.world, []
    playable = {kind for pack in run.spec.packs for kind in pack.playable}
    for template in world.templates:
        archetype, population = (
            run.spec.archetypes.get(template.name),
            run.groups.get(template.name),
        )
        reads_keys = bool(archetype and archetype.reads_keys)
        infos.append(
            ArchetypeInfo(
                template.name,
                template.kind,
                archetype.look if archetype else Look(),
                population.spec.nodes if population else (),
                dict(archetype.params) if archetype else {},
                population.spec.doc if population else "",
                not playable.isdisjoint((template.variant, template.kind)) or reads_keys,
                reads_keys=reads_keys,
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
        earlier_branches=earlier.coloured_branches if earlier else (),
        solid=SolidAreas(level.solid, level.shapes) if (level := run.spec.level) else None,
    )


def frame_of(run: Run, scene: SceneInfo) -> Frame:
    """Only what a picture needs, which takes in the record of the one whose queries it shows."""
    capture = RunCapture(run, scene)
    frame = capture.frame(detailed=0)
    capture.watched = {first_asker(frame)} - {0}
    return capture.frame(detailed=0) if capture.watched else frame


class RunCapture(FrameCapture):
    """Reads the frames of one simulation from its world and its engines."""

    def __init__(self, run: Run, scene: SceneInfo | None = None) -> None:
        super().__init__()
        self.run = run
        self._set_scene(scene or scene_of(run))

    def _set_scene(self, scene: SceneInfo) -> None:
        run = self.run
        self.scene, self._spec, self._kernels = scene, run.spec, run.world.kernels
        named = {name for overlay in scene.overlays for name in (overlay.source, overlay.arc)}
        always = {name for o in scene.overlays if o.always for name in (o.source, o.arc)}
        columns = run.world.table.columns
        few = [*DRAWN_COLUMNS, *(name for name in columns if name in always)]
        motion = ["velocity", "steer", "steer_weight"]
        every = [*DRAWN_COLUMNS, *motion, *(name for name in columns if name in named)]
        self._few_columns, self._columns = (
            ColumnCopier(list(dict.fromkeys(names))) for names in (few, every)
        )
        self._drawings = [each for pack in run.spec.packs for each in pack.drawings.items()]
        self._drawn_state = [overlay.source for overlay in scene.overlays]
        self._version = -1
        self._has_own_code = {
            name
            for name, population in run.groups.items()
            if not all(leaf.kernel for leaf in population.spec.leaves.values())
        }

    def _state(self) -> TickState:
        run, world = self.run, self.run.world
        if run.spec is not self._spec or world.kernels != self._kernels:
            self._set_scene(scene_of(run, self.scene))
        if run.drawings and len(run.drawings) > 2 * len(world):  # most are of the departed
            run.drawings = {id: own for id, own in run.drawings.items() if run.entity(id).alive}
        if run.version != self._version:
            self._version, self._params = run.version, {n: p.params for n, p in run.groups.items()}
            self._populations = [each for each in run.groups.values() if len(each.members)]
            self._agents = sum(len(each.members) for each in self._populations)
        columns = self._columns if len(world) <= _MOTION_UP_TO else self._few_columns
        drawn = pack_drawings(world, self._drawings, self.watched)
        for key in self._drawn_state:
            if key in world.state:
                drawn.setdefault(key, world.state[key])
        return TickState(
            self.scene,
            world.tick,
            world.time,
            columns.copy(world.table.arrays),
            self._agents,
            self._params,
            world.shared,
            self._events(),
            world.walls,
            state=drawn,
            over=bool(world.over),
            metrics=world.metrics,
            close_up={} if columns is self._columns else self._close_up(),
            messages=self._messages() if run.mail.sent else (),
        )

    def _records(self, now: TickState, only: set[int] | None) -> BatchedRecords:
        if only is None:
            batches = [self._batch(each, each.members) for each in self._populations]
        else:
            wanted = np.array(sorted(only), np.int64)
            chosen = ((each, wanted[_among(wanted, each.members)]) for each in self._populations)
            batches = [self._batch(population, ids) for population, ids in chosen if len(ids)]
        return BatchedRecords(now.scene, now.columns, batches)

    def _close_up(self) -> dict[str, Array]:
        if not self.watched:
            return {}
        world = self.run.world
        rows = world.rows_of(np.array(sorted(self.watched), np.int64))
        names = [
            "id",
            *(name for name in self._columns.names if name not in self._few_columns.names),
        ]
        return {name: world[name][rows[rows >= 0]] for name in names}

    def _batch(self, population: Population, ids: Array) -> AgentRecordBatch:
        engine, spec, listed = population.engine, population.spec, ids.tolist()
        has_own_code = population.archetype.name in self._has_own_code
        if has_own_code:  # a leaf may write keys that were not declared
            boards = [engine.blackboard(id) for id in listed]
            keys = dict.fromkeys(itertools.chain.from_iterable(boards))
            values = {
                str(key): kept([board.get(key) for board in boards], _UNCHANGING) for key in keys
            }
        else:
            values = {}
            for key in spec.blackboard:
                values[key] = kept(engine.values(key, ids), _UNCHANGING)
        if spec.locals or spec.heard or self.run.drawings:
            values |= self._special_values(population, ids)
        orders = population.orders.grouped[:]
        if len(ids) < len(population.members):
            orders = [_only(as_batch(batch), ids) for batch in orders if batch.name != SLOT]
        table = engine.table(ids)
        if has_own_code:
            table = table._replace(values=kept(table.values, _UNCHANGING))
        if table.seen_by_many and len(self.run.world) < self.run.world.next_id - 1:
            seen = [(slot, who, self._named(what)) for slot, who, what in table.seen_by_many]
            table = table._replace(seen_by_many=seen)
            orders = [
                batch._replace(arguments={k: self._named(v) for k, v in batch.arguments.items()})
                for batch in map(as_batch, orders)
            ]
        return AgentRecordBatch(listed, table, values, orders)

    def _special_values(self, population: Population, ids: Array) -> dict[str, list[Any]]:
        engine, spec = population.engine, population.spec
        values = {
            LOCAL + key: kept(engine.local_values(key, ids), _UNCHANGING) for key in spec.locals
        }
        if spec.heard and (inboxes := engine.inboxes(ids)):
            own = {id: frozen(inbox_value(waiting)) for id, waiting in inboxes.items()}
            values[INBOX] = [own.get(id) for id in ids.tolist()]
        if drawings := self.run.drawings:
            tick = self.run.world.tick
            since = tick - population.archetype.think_every
            for id in [
                id
                for id in ids.tolist()
                if id in drawings and not since < drawings[id][0] <= tick + 1
            ]:
                del drawings[id]
            drawn = [tuple(drawings[id][1]) if id in drawings else None for id in ids.tolist()]
            values |= {DRAWINGS: drawn} if any(drawn) else {}
        return values

    def _messages(self) -> list[SentMessage]:
        sent = self.run.mail.sent
        table, tick = sent[0].joined(*sent[1:]), self.run.world.tick
        if len(table) > MOST_MESSAGES:
            watched = list(self.watched)
            chosen = np.isin(table.sender, watched) | np.isin(table.receiver, watched)
            chosen &= chosen.cumsum() <= MOST_MESSAGES
            chosen[:MOST_MESSAGES] = True
            table = table.take(chosen)
        delays = (table.times[:, ARRIVAL] - tick).astype(np.int64)
        columns = (table.name, table.sender, table.receiver, table.value, delays)
        return [SentMessage(tick, *row) for row in zip(*(c.tolist() for c in columns), strict=True)]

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
        world = self.run.world
        events: list[Event] = []
        for batch in world.log.at(world.tick):
            if len(batch.ids) > DETAILED_AGENTS:
                chosen = np.isin(batch.ids, list(self.watched))
                chosen[:20] = True
                data = {
                    k: v[chosen] if isinstance(v, np.ndarray) else v for k, v in batch.data.items()
                }
                batch = batch._replace(ids=batch.ids[chosen], data=data)
            events += batch.events()
        return events


def _among(ids: Array, members: Array) -> Array:
    found: Array = members.take(members.searchsorted(ids), mode="clip") == ids
    return found


def _only(batch: OrderBatch, ids: Array) -> OrderBatch:
    places = batch.ids.searchsorted(ids[_among(ids, batch.ids)]) if len(batch.ids) else ids[:0]
    arguments = {key: many.take(places) for key, many in batch.arguments.items()}
    return OrderBatch(batch.node, batch.name, batch.ids[places], arguments)
