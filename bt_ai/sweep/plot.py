"""Plots a sweep: each metric against the grid's first key, or with no grid as a histogram."""

from __future__ import annotations

import colorsys
import math
from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image, ImageDraw

from bt_ai import fonts
from bt_ai.language.yaml.literals import parse_number
from bt_ai.sweep.grid import GridPoint, SettingsGrid
from bt_ai.sweep.summary import Estimate, Summary

_SCALE = 2  # drawn larger and then reduced, since Pillow's lines are not smooth
_WIDTH, _HEIGHT, _HEAD, _ACROSS = 400, 280, 44, 3
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 24, 34, 52
_INK, _FAINT, _RULE = "#1d2333", "#667088", "#e3e6ee"
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MOST_PANELS, _MOST_LABELS, _LEGEND_LINE = 24, 7, 20

Axis = Callable[[float], float]


def plot(title: str, grid: SettingsGrid, summary: Summary) -> Image.Image:
    varied = [name for name, by in summary.items() if _varies(list(by.values()))]
    names = (varied or list(summary))[:_MOST_PANELS]
    series = list(dict.fromkeys(point[1:] for point in grid.points()))
    legend = [", ".join(f"{key} = {value}" for key, value in rest) for rest in series if rest]
    across, top = min(len(names), _ACROSS), _HEAD + _LEGEND_LINE * len(legend[:_MOST_PANELS])
    canvas = _Canvas(across * _WIDTH, top + math.ceil(len(names) / across) * _HEIGHT)
    canvas.text(16, 22, f"{title}: {len(grid.seeds)} seeds, mean and 95% interval", "lm", 16)
    for number, label in enumerate(legend[:_MOST_PANELS]):
        y = _HEAD + (number + 0.5) * _LEGEND_LINE
        canvas.line([(16, y), (40, y)], _colour(number), 3)
        canvas.text(48, y, label, "lm")
    for number, name in enumerate(names):
        panel = _Panel(canvas, number % across * _WIDTH, top + number // across * _HEIGHT, name)
        if grid.axes:
            panel.curves(grid, series, summary[name])
        else:
            panel.histogram(summary[name][()])
    return canvas.image.reduce(_SCALE)


def _varies(estimates: list[Estimate]) -> bool:
    return len({value for estimate in estimates for value in estimate.values}) > 1


def _colour(number: int) -> str:
    if number < len(_COLOURS):
        return _COLOURS[number]
    channels = colorsys.hsv_to_rgb(number * 0.618 % 1, 0.7, 0.6)
    return "#" + "".join(f"{round(channel * 255):02x}" for channel in channels)


def _marks(values: Sequence[float]) -> list[float]:
    """Round numbers that span the values."""
    finite = [value for value in values if abs(value) < 1e300] or [0]
    low, high = min(finite), max(finite)
    if high - low <= 1e-9 * abs(high):
        low, high = low - (abs(low) / 2 or 1), high + (abs(high) / 2 or 1)
    power = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(power * n for n in (1, 2, 5, 10, 20) if (high - low) / (power * n) <= 5)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _axis(low: float, high: float, start: float, end: float) -> Axis:
    if low == high:
        return lambda value: (start + end) / 2
    return lambda value: start + (min(max(value, low), high) - low) / (high - low) * (end - start)


class _Canvas:
    """An image drawn on in the plot's own pixels, at a larger scale underneath."""

    def __init__(self, width: int, height: int) -> None:
        self.image = Image.new("RGB", (width * _SCALE, height * _SCALE), "white")
        self._draw = ImageDraw.Draw(self.image)

    def text(self, x: float, y: float, text: str, anchor: str, size: int = 12) -> None:
        place, ink = (x * _SCALE, y * _SCALE), _FAINT if size == 12 else _INK
        self._draw.text(place, " ".join(text[:200].split()), ink, fonts.sans(size * _SCALE), anchor)

    def line(self, points: Sequence[tuple[float, float]], colour: str, width: float = 1) -> None:
        scaled = [(x * _SCALE, y * _SCALE) for x, y in points]
        self._draw.line(scaled, colour, round(width * _SCALE), "curve")

    def dot(self, x: float, y: float, colour: str) -> None:
        self._draw.ellipse([v * _SCALE for v in (x - 3.5, y - 3.5, x + 3.5, y + 3.5)], colour)

    def bar(self, left: float, top: float, right: float, bottom: float, colour: str) -> None:
        self._draw.rectangle([v * _SCALE for v in (left, top, right, bottom)], colour, "white")


class _Panel:
    """The chart of one metric."""

    def __init__(self, canvas: _Canvas, x: float, y: float, name: str) -> None:
        self._canvas = canvas
        self._left, self._right = x + _LEFT, x + _WIDTH - _RIGHT
        self._top, self._bottom = y + _TOP, y + _HEIGHT - _BOTTOM
        canvas.text(self._left, y + 14, name[:40], "lm", 14)

    def curves(
        self, grid: SettingsGrid, series: list[GridPoint], estimates: dict[GridPoint, Estimate]
    ) -> None:
        key, labels = next(iter(grid.axes.items()))
        numbers = [n for n in map(parse_number, labels) if n is not None and math.isfinite(n)]
        places = numbers if len(numbers) == len(labels) else list(range(len(labels)))
        x_of = _axis(min(places), max(places), self._left + 24, self._right - 24)
        y_of = self._rule([v for it in estimates.values() for v in (it.low, it.mean, it.high)])
        ordered = sorted(zip(places, labels, strict=True))
        shown = ordered[:: math.ceil(len(labels) / _MOST_LABELS)]
        self._label([(x_of(place), label) for place, label in shown], key)
        for number, rest in enumerate(series):
            colour, means = _colour(number), []
            aside = (number - (len(series) - 1) / 2) * min(6, 30 / len(series))
            for place, label in ordered:
                x, estimate = x_of(place) + aside, estimates[((key, label), *rest)]
                if estimate.values:
                    means.append((x, y_of(estimate.mean)))
                    self._canvas.dot(*means[-1], colour)
                if not math.isnan(estimate.low):
                    self._canvas.line([(x, y_of(estimate.low)), (x, y_of(estimate.high))], colour)
            if places is numbers and len(means) > 1:
                self._canvas.line(means, colour, 2)

    def histogram(self, estimate: Estimate) -> None:
        if not estimate.values:
            return
        marks = _marks(estimate.values)
        half = (marks[1] - marks[0]) / 4
        edges = np.linspace(marks[0] - half, marks[-1] + half, 2 * len(marks))
        counts, _ = np.histogram(estimate.values, edges)
        x_of = _axis(edges[0], edges[-1], self._left, self._right)
        y_of = self._rule([0, max(counts.max(), 5)])
        for left, right, count in zip(edges, edges[1:], counts, strict=False):
            self._canvas.bar(x_of(left), y_of(count), x_of(right), y_of(0), "#9cc7e0")
        self._label([(x_of(mark), f"{mark:g}") for mark in marks], "runs with each value")
        self._canvas.dot(x_of(estimate.mean), self._top, _COLOURS[1])
        if not math.isnan(estimate.low):
            ends = [(x_of(end), self._top) for end in (estimate.low, estimate.high)]
            self._canvas.line(ends, _COLOURS[1], 2)

    def _rule(self, values: Sequence[float]) -> Axis:
        marks = _marks(values)
        y_of = _axis(marks[0], marks[-1], self._bottom, self._top)
        for mark in marks:
            self._canvas.line([(self._left, y_of(mark)), (self._right, y_of(mark))], _RULE)
            self._canvas.text(self._left - 8, y_of(mark), f"{mark:g}", "rm")
        return y_of

    def _label(self, marks: list[tuple[float, str]], title: str) -> None:
        for x, label in marks:
            self._canvas.text(x, self._bottom + 14, label[:14], "mm")
        self._canvas.text((self._left + self._right) / 2, self._bottom + 34, title, "mm")
