"""Marks for the timeline where one agent was stuck or jittered, by the rules that `hunt` uses."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bt_ai.batches import Array
from bt_ai.misbehaviour import signs
from bt_ai.session.protocol import ASLEEP

MOTION_COLUMNS = ("position", "heading", "radius", "steer", "steer_weight", "piloted")
"""The frames of a large crowd, or of a game with its own world, lack the steering."""
_JUDGED_AT_ONCE = 8


class Track(NamedTuple):
    """One agent over some ticks: its branch, and those of MOTION_COLUMNS that were kept."""

    ticks: Array
    branches: Array
    columns: dict[str, Array]
    end: int
    """Its last tick that counts. A chunk that has been cut still holds later ones."""


class WarningMarks:
    """Judges each window of an agent's history once, and keeps the verdict."""

    def __init__(self) -> None:
        self._verdicts: dict[int, tuple[Array, str]] = {}
        """By a window's last tick: the `ticks` of the track that held it, and the check it failed.

        Another agent, or a past that has been changed, has other tracks.
        """

    def between(
        self, tracks: Sequence[Track], first: int, last: int, rate: float
    ) -> tuple[list[tuple[int, str]], bool]:
        """A mark where each spell begins, and whether there was time to judge all of them.

        `tracks` are newest first, and hold every tick from `first` to `last` in which it lived.
        """
        period, known, unjudged = signs.period_of(rate), self._verdicts, 0
        length, failed = signs.WINDOW_SECONDS * period, {}
        for track in tracks:
            lowest = max(track.ticks.item(0), max(first, 1) + length - 1)
            for end in range(min(track.end, last) // period * period, lowest - 1, -period):
                if end not in known or known[end][0] is not track.ticks:
                    unjudged += 1
                    if unjudged > _JUDGED_AT_ONCE:
                        continue
                    known[end] = track.ticks, _judge(tracks, end + 1 - length, end, rate)
                failed[end] = known[end][1]
        marks = [
            (end + 1 - length, f"⚠ {check}")
            for end, check in failed.items()
            if check and check != failed.get(end - period)
        ]
        return marks, unjudged <= _JUDGED_AT_ONCE


def _judge(tracks: Sequence[Track], start: int, end: int, rate: float) -> str:
    near = [each for each in tracks if each.ticks[0] <= end and start <= each.end][::-1]
    ticks = np.concatenate([np.where(each.ticks <= each.end, each.ticks, -1) for each in near])
    inside = np.flatnonzero((start <= ticks) & (ticks <= end))
    if len(inside) != end + 1 - start:
        return ""
    columns = {
        name: np.concatenate([each.columns[name] for each in near])[inside, None].astype(float)
        for name in MOTION_COLUMNS
        if all(name in each.columns for each in near)
    }
    branches = np.concatenate([each.branches for each in near])[inside, None]
    seconds = len(inside) / rate
    if columns["piloted"].any() or (branches == ASLEEP).any():
        return ""
    if "steer" in columns and "steer_weight" in columns:
        wishes = columns["steer"] / np.maximum(columns["steer_weight"], 1e-12)[..., None]
        if signs.stuck(columns["position"], wishes, columns["radius"][-1], seconds)[0].any():
            return "stuck"
    return "jitters" if signs.jittering(columns["heading"], branches, seconds).any() else ""
