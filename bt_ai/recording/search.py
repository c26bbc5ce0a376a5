"""Finding when a node first ran; or, if it never did, when it first failed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from bt_ai.capture.simulations import FrameCapture
from bt_ai.errors import UsageError
from bt_ai.frames.frame import ArchetypeInfo, Frame, SceneInfo
from bt_ai.language.agent.spec import find_nodes
from bt_ai.language.diagnostics import suggest
from bt_ai.recording.history import History
from bt_ai.runtime.trace import FAILURE, RUNNING, SUCCESS
from bt_ai.simulation.run import Run


class Found(NamedTuple):
    frame: Frame
    agent: int
    has_run: bool


def _named(scene: SceneInfo, node: str, who: int | str) -> Mapping[int, list[int]]:
    """By archetype, the indices of the nodes meant. `who` is an id, a kind, or "" for anybody."""
    found = {}
    for number, archetype in enumerate(scene.archetypes):
        with suppress(UsageError):
            if _is_of(archetype, who):
                found[number] = [each.index for each in find_nodes(archetype.nodes, node)]
    return found


def _is_of(archetype: ArchetypeInfo, who: int | str) -> bool:
    return isinstance(who, int) or who in ("", archetype.name, archetype.kind)


def _check(scenes: Sequence[SceneInfo], node: str, who: int | str) -> None:
    archetypes = [
        archetype for scene in scenes for archetype in scene.archetypes if archetype.nodes
    ]
    if not any(_is_of(archetype, who) for archetype in archetypes):
        kinds = (name for archetype in archetypes for name in (archetype.kind, archetype.name))
        raise UsageError(f"there is no agent '{who}'. {suggest(str(who), kinds)}")
    if not any(_named(scene, node, who) for scene in scenes):
        names = (
            each.name
            for archetype in archetypes
            if _is_of(archetype, who)
            for each in archetype.nodes
        )
        raise UsageError(f"there is no node named '{node}'. {suggest(node, names)}")


def search_history(history: History, node: str, who: int | str) -> Found | None:
    """Among the agents whose record was kept. None if the node was never reached."""
    scenes = list(dict.fromkeys(chunk.scene for chunk in history.chunks))
    _check(scenes, node, who)
    named, failed = {scene: _named(scene, node, who) for scene in scenes}, None
    for chunk in history.chunks:
        frames = history.decoded(chunk)
        entries = frames.entries
        owners = np.arange(len(entries.ids)).repeat(entries.lengths)
        is_meant = np.zeros(len(owners), bool)
        for archetype, indices in named[chunk.scene].items():
            is_meant |= (frames.archetypes[owners] == archetype) & np.isin(
                entries.steps // 4, indices
            )
        is_meant &= frames.ticks[entries.frames[owners]] <= chunk.last
        if isinstance(who, int):
            is_meant &= entries.ids[owners] == who
        for outcomes in ((RUNNING, SUCCESS), (FAILURE,)):
            for entry in owners[is_meant & np.isin(entries.steps % 4, outcomes)][:1].tolist():
                frame, id = frames[entries.frames.item(entry)], entries.ids.item(entry)
                if RUNNING in outcomes:
                    return Found(frame, id, True)
                failed = failed or Found(frame, id, False)
    return failed


def search_run(run: Run, node: str, who: int | str, last: int) -> Found | None:
    """Steps it, up to the tick `last`. None if the node was never reached."""
    capture, failed = FrameCapture(run), None
    _check([capture.scene], node, who)
    named = _named(capture.scene, node, who)
    while run.world.tick < last and not run.world.over:
        run.step()
        results = [
            group.engine.outcomes(index)
            for group in run.groups.values()
            for index in (named.get(group.number, ()) if len(group.members) else ())
        ]
        for outcomes in ((RUNNING, SUCCESS), () if failed else (FAILURE,)):
            ids = [id for each in results for n in outcomes for id in each[n].tolist()]
            ids = [id for id in ids if (id == who or isinstance(who, str)) and run.entity(id).alive]
            if ids:
                capture.watched = {min(ids)}
                found = Found(capture.frame(detailed=0), min(ids), RUNNING in outcomes)
                if found.has_run:
                    return found
                failed = found
    return failed
