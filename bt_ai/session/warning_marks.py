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


class WarningMarks:
    """Judges each window of an agent's history once, and keeps the verdict."""

    def __init__(self) -> None:
        self._agent = 0
        self._verdicts: dict[int, str] = {}
        """By the window's last tick: the check that it failed, if any."""

    def between(
        self, agent: int, tracks: Sequence[Track], first: int, last: int, rate: float
    ) -> tuple[list[tuple[int, str]], bool]:
        """A mark where each spell begins, and whether there was time to judge all of them.

        `tracks` are newest first, and hold every tick from `first` to `last` in which it lived.
        """
        if agent != self._agent:
            self._agent, self._verdicts = agent, {}
        period = signs.period_of(rate)
        length, verdicts = signs.WINDOW_SECONDS * period, self._verdicts
        newest = min(last, tracks[0].ticks.item(-1)) if tracks else 0
        ends = range(newest // period * period, max(first, 1) + length - 2, -period)
        unjudged = [end for end in ends if end not in verdicts]
        for end in unjudged[:_JUDGED_AT_ONCE]:
            verdicts[end] = _judge(tracks, end + 1 - length, end, rate)
        marks = [
            (end + 1 - length, f"⚠ {verdicts[end]}")
            for end in ends
            if verdicts.get(end) and verdicts[end] != verdicts.get(end - period)
        ]
        return marks, len(unjudged) <= _JUDGED_AT_ONCE

    def forget_from(self, tick: int) -> None:
        self._verdicts = {end: words for end, words in self._verdicts.items() if end < tick}


def _judge(tracks: Sequence[Track], start: int, end: int, rate: float) -> str:
    near = [each for each in tracks if each.ticks[0] <= end and start <= each.ticks[-1]][::-1]
    ticks = np.concatenate([each.ticks for each in near] or [np.empty(0, int)])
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
