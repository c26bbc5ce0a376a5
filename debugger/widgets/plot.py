"""Draws many line segments and textures at once, from numpy arrays, in a canvas's own pixels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import dearpygui.dearpygui as dpg
import numpy as np

from bt_ai.world.geometry import Array

from . import theme
from .controls import put
from .geometry import Box
from .style import Style
from .theme import Colour

_FAR = 1e6


class Plot:
    """An ImPlot plot with nothing of its own showing: a series costs no Python per segment."""

    def __init__(self, style: Style, parent: int) -> None:
        self._style = style
        off = ("no_inputs", "no_menus", "no_title", "no_mouse_pos", "no_frame")
        self.item: int = dpg.add_plot(parent=parent, pos=(0, 0), **dict.fromkeys(off, True))
        bare = dict.fromkeys(("no_gridlines", "no_tick_marks", "no_tick_labels", "no_label"), True)
        self._x = dpg.add_plot_axis(dpg.mvXAxis, parent=self.item, **bare)
        self._y = dpg.add_plot_axis(dpg.mvYAxis, parent=self.item, invert=True, **bare)
        colours = {dpg.mvPlotCol_PlotBg: theme.CLEAR, dpg.mvPlotCol_PlotBorder: theme.CLEAR}
        style.own(_restyle(self.item, colours, {dpg.mvPlotStyleVar_PlotPadding: (0, 0)}))
        self._series: dict[tuple[int, Colour, float], int] = {}
        self._wanted: dict[tuple[int, Colour, float], list[Array]] = {}
        self._images: dict[tuple[int, int, int], tuple[int, Array]] = {}
        self._shown: set[int] = set()
        self._used: set[int] = set()

    def place(self, box: Box) -> None:
        put(self.item, box)
        dpg.set_axis_limits(self._x, 0, max(int(box.width), 1))
        dpg.set_axis_limits(self._y, 0, max(int(box.height), 1))

    def lines(self, segments: Array, colour: Colour, weight: float = 1, depth: int = 0) -> None:
        """`segments` has the shape (n, 2, 2). A greater depth is drawn later."""
        if len(segments):
            self._wanted.setdefault((depth, colour, weight), []).append(segments.reshape(-1, 2))

    def texture(self, number: int, width: int, height: int, box: Box) -> Array:
        """Pixels [y, x, RGBA] from 0 to 1, to fill in. They are stretched over `box`."""
        key = (number, width, height)
        if key not in self._images:
            pixels = np.zeros((height, width, 4), np.float32)
            texture = dpg.add_raw_texture(
                width,
                height,
                pixels.reshape(-1),
                format=dpg.mvFormat_Float_rgba,
                parent=self._style.own(dpg.add_texture_registry()),
            )
            first = min(self._series, default=None)
            series = dpg.add_image_series(
                texture, (0, 0), (1, 1), parent=self._y, before=self._series[first] if first else 0
            )
            self._images[key] = (series, pixels)
        series, pixels = self._images[key]
        dpg.configure_item(series, bounds_min=(box.x, box.bottom), bounds_max=(box.right, box.y))
        self._used.add(series)
        return pixels

    def flush(self) -> None:
        for key, parts in self._wanted.items():
            points = np.concatenate(parts).clip(-_FAR, _FAR)
            series = self._series.get(key) or self._add_series(key)
            # Dear PyGui crashes on an array that is not contiguous.
            dpg.set_value(series, list(np.ascontiguousarray(points.T, float)))
            self._used.add(series)
        for series in self._used ^ self._shown:
            dpg.configure_item(series, show=series in self._used)
        self._shown, self._used, self._wanted = self._used, set(), {}

    def _add_series(self, key: tuple[int, Colour, float]) -> int:
        later = min((other for other in self._series if other > key), default=None)
        series: int = dpg.add_line_series(
            [], [], parent=self._y, segments=True, before=self._series[later] if later else 0
        )
        weight = {dpg.mvPlotStyleVar_LineWeight: (key[2],)}
        self._style.own(_restyle(series, {dpg.mvPlotCol_Line: key[1]}, weight))
        self._series[key] = series
        return series


def _restyle(item: int, colours: dict[int, Colour], sizes: Mapping[int, Sequence[float]]) -> int:
    made: int = dpg.add_theme()
    part = dpg.add_theme_component(dpg.mvAll, parent=made)
    for target, colour in colours.items():
        dpg.add_theme_color(target, colour, category=dpg.mvThemeCat_Plots, parent=part)
    for target, size in sizes.items():
        dpg.add_theme_style(target, *size, category=dpg.mvThemeCat_Plots, parent=part)
    dpg.bind_item_theme(item, made)
    return made


def segments(x1: Array | float, y1: Array | float, x2: Array | float, y2: Array | float) -> Array:
    """From numbers and arrays of one length."""
    ends = np.empty((np.broadcast(x1, y1, x2, y2).size, 2, 2))
    ends[:, 0, 0], ends[:, 0, 1], ends[:, 1, 0], ends[:, 1, 1] = x1, y1, x2, y2
    return ends
