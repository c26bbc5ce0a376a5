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


def _named(stage: SceneInfo, node: str, who: int | str) -> Mapping[int, list[int]]:
    """By archetype, the indices of the nodes meant. `who` is an id, a kind, or "" for anybody."""
    found = {}
    for number, cast in enumerate(stage.cast):
        with suppress(UsageError):
            if _is_of(cast, who):
                found[number] = [each.index for each in find_nodes(cast.nodes, node)]
    return found


def _is_of(cast: ArchetypeInfo, who: int | str) -> bool:
    return isinstance(who, int) or who in ("", cast.name, cast.kind)


def _check(stages: Sequence[SceneInfo], node: str, who: int | str) -> None:
    casts = [cast for stage in stages for cast in stage.cast if cast.nodes]
    if not any(_is_of(cast, who) for cast in casts):
        kinds = (name for cast in casts for name in (cast.kind, cast.name))
        raise UsageError(f"there is no agent '{who}'. {suggest(str(who), kinds)}")
    if not any(_named(stage, node, who) for stage in stages):
        names = (each.name for cast in casts if _is_of(cast, who) for each in cast.nodes)
        raise UsageError(f"there is no node named '{node}'. {suggest(node, names)}")


def search_history(history: History, node: str, who: int | str) -> Found | None:
    """Among the agents whose detail was kept. None if the node was never reached."""
    stages = list(dict.fromkeys(reel.stage for reel in history.reels))
    _check(stages, node, who)
    named, failed = {stage: _named(stage, node, who) for stage in stages}, None
    for reel in history.reels:
        frames = history.decoded(reel)
        entries = frames.entries
        owners = np.arange(len(entries.ids)).repeat(entries.lengths)
        is_meant = np.zeros(len(owners), bool)
        for archetype, indices in named[reel.stage].items():
            is_meant |= (frames.archetypes[owners] == archetype) & np.isin(
                entries.steps // 4, indices
            )
        is_meant &= frames.ticks[entries.frames[owners]] <= reel.last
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
    camera, failed = FrameCapture(run), None
    _check([camera.stage], node, who)
    named = _named(camera.stage, node, who)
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
                camera.watched = {min(ids)}
                found = Found(camera.frame(detailed=0), min(ids), RUNNING in outcomes)
                if found.has_run:
                    return found
                failed = found
    return failed
