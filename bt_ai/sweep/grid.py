"""The settings and seeds of a sweep, as they are typed."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from bt_ai.errors import UsageError

MOST_RUNS = 1_000_000
_NUMBER = r"\s*([-+]?\d{1,20}(?:\.\d{1,20})?|[-+]?\.\d{1,20})\s*"
_STEPS = re.compile(rf"{_NUMBER}\.\.{_NUMBER}:{_NUMBER}")
_PIECES = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'|.""", re.DOTALL)

GridPoint = tuple[tuple[str, str], ...]
"""One value, as typed, for each key of the grid."""


class Job(NamedTuple):
    """One run to be played: a point of the grid, and a seed."""

    point: GridPoint
    seed: int

    def __str__(self) -> str:
        return ", ".join([f"seed {self.seed}", *(f"{key}={value}" for key, value in self.point)])


@dataclass(frozen=True)
class SettingsGrid:
    """The values to try for each key, and the seeds for each combination of them."""

    axes: dict[str, list[str]]
    seeds: range

    def points(self) -> list[GridPoint]:
        return [tuple(zip(self.axes, each, strict=True)) for each in product(*self.axes.values())]

    def jobs(self) -> list[Job]:
        """All runs, seed by seed, so that a sweep cut short has tried every point alike."""
        points = self.points()
        return [Job(point, seed) for seed in self.seeds for point in points]


def read_grid(written: Iterable[str], seeds: str, fixed: Iterable[str] = ()) -> SettingsGrid:
    axes: dict[str, list[str]] = {}
    for item in written:
        key, _, text = (part.strip() for part in item.partition("="))
        pieces = list(_split(text))
        if not key or not all(pieces):
            raise UsageError(f"--grid {item} lacks a value. Write KEY=1,2,3 or KEY=10..50:10.")
        if key in axes or key in fixed:
            raise UsageError(f"'{key}' is given twice. Give all its values in one --grid.")
        values = axes[key] = [value for piece in pieces for value in _expand(piece)]
        if len(set(values)) < len(values):
            raise UsageError(f"--grid {item} has a value twice. Remove one.")
    grid = SettingsGrid(axes, _read_seeds(seeds))
    if math.prod(map(len, axes.values())) * len(grid.seeds) > MOST_RUNS:
        raise UsageError(f"that is more than {MOST_RUNS:,} runs. Use fewer values or seeds.")
    return grid


def _read_seeds(text: str) -> range:
    found = re.fullmatch(r"(?:(\d{1,18})\.\.)?(\d{1,18})", text.strip())
    if found:
        first, last = found.groups()
        if seeds := range(int(first), int(last) + 1) if first else range(int(last)):
            return seeds
    raise UsageError(f"--seeds cannot be '{text}'. Write a count such as 50, or a range: 100..149.")


def _split(text: str) -> Iterator[str]:
    """Splits a text at the commas that are outside brackets and quotes."""
    value, depth = "", 0
    for piece in _PIECES.findall(text):
        depth += (piece in "[({") - (piece in "])}")
        if piece == "," and not depth:
            yield value.strip()
            value = ""
        else:
            value += piece
    yield value.strip()


def _expand(text: str) -> list[str]:
    # LOW..HIGH alone is a value in its own right: a body field drawn for each entity.
    if not (found := _STEPS.fullmatch(text)):
        return [text]
    low, high, step = map(Decimal, found.groups())
    if step <= 0 or high < low or (high - low) / step > MOST_RUNS:
        raise UsageError(f"'{text}' is not a usable range. Write LOW..HIGH:STEP, as in 10..50:10.")
    return [f"{(low + n * step).normalize():f}" for n in range(int((high - low) / step) + 1)]
