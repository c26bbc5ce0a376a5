"""Finding in a recording when a node first ran; or, if it never did, when it first failed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from bt_ai.errors import UsageError
from bt_ai.frames.frame import ArchetypeInfo, Frame, SceneInfo
from bt_ai.language.agent.spec import find_nodes
from bt_ai.language.diagnostics import suggest
from bt_ai.recording.history import History
from bt_ai.runtime.trace import FAILURE, RUNNING, SUCCESS


class Found(NamedTuple):
    """The frame and the agent that a search came to, and whether the node ran or failed there."""

    frame: Frame
    agent: int
    has_run: bool


def nodes_meant(scene: SceneInfo, node: str, who: int | str) -> Mapping[int, list[int]]:
    """By archetype, the indices of the nodes meant. `who` is an id, a kind, or "" for anybody."""
    found = {}
    for number, archetype in enumerate(scene.archetypes):
        with suppress(UsageError):  # this tree has no such node, though another may
            if _is_of(archetype, who):
                found[number] = [each.index for each in find_nodes(archetype.nodes, node)]
    return found


def _is_of(archetype: ArchetypeInfo, who: int | str) -> bool:
    return isinstance(who, int) or who in ("", *archetype.names)


def check_search(scenes: Sequence[SceneInfo], node: str, who: int | str) -> None:
    archetypes = [
        archetype for scene in scenes for archetype in scene.archetypes if archetype.nodes
    ]
    if not any(_is_of(archetype, who) for archetype in archetypes):
        kinds = (name for archetype in archetypes for name in archetype.names)
        raise UsageError(f"there is no agent '{who}'. {suggest(str(who), kinds)}")
    if not any(nodes_meant(scene, node, who) for scene in scenes):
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
    check_search(scenes, node, who)
    named, failed = {scene: nodes_meant(scene, node, who) for scene in scenes}, None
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
