"""The level tools in the world pane: their handles, their previews and the mouse."""

from __future__ import annotations

import itertools
import math
from collections import Counter

from ..level_tools import LevelTools
from ..widgets import theme
from ..widgets.canvas import Canvas
from ..widgets.geometry import Box, Camera, Point
from ..widgets.pointer import Pointer
from ..widgets.style import Style

_COLOURS = {
    "wall": (120, 155, 255, 255),
    "obstacle": theme.DIM,
    "place": theme.VIOLET,
    "path": theme.GREEN,
    "spawn": theme.AMBER,
}
_MOST_HANDLES = 600


class LevelOverlay:
    """Takes the mouse for the tool in hand, and draws over the world what can be dragged."""

    def __init__(self, tools: LevelTools, style: Style, canvas: Canvas, camera: Camera) -> None:
        self._tools, self._px, self._canvas, self._camera = tools, style.px, canvas, camera
        self._points: list[Point] = []
        """Where the drag that is going on has been, in the world's units."""

    def act(self, pointer: Pointer) -> bool:
        """Gives the mouse to the active tool, and tells whether it took it. If not, it pans."""
        tools, point = self._tools, self._camera.from_view(pointer.at)
        if pointer.pressed:
            is_taken = tools.tool != "Move" or tools.grab(point, self._px(9) / self._camera.zoom)
            self._points = [point] * is_taken
        elif self._points and (pointer.dragging or pointer.dropped) and point != self._points[-1]:
            self._points.append(point)
        if self._points and not pointer.held:
            points, self._points = self._points, []
            if Box(0, 0, *self._camera.size).holds(pointer.at) or tools.tool == "Tiles":
                tools.use(points)
            return True
        return bool(self._points)

    def draw(self) -> None:
        tools, px, layer, to_view = self._tools, self._px, self._canvas.back, self._camera.to_view
        view, chosen, drawn = Box(0, 0, *self._camera.size), tools.chosen, 0
        labels_at: Counter[Point] = Counter()
        for _, group in itertools.groupby(tools.handles(), lambda handle: handle.item):
            handles = list(group)
            points = [to_view(handle.point) for handle in handles]
            colour = _COLOURS[handles[0].sort]
            if handles[0].sort == "path" and len(points) > 1:
                layer.line(points, theme.faded(colour, 0.6), 1.5)
            for handle, (x, y) in zip(handles, points, strict=True):
                if view.holds((x, y)) and (drawn := drawn + 1) < _MOST_HANDLES:
                    box = Box(x, y, 0, 0).grown(px(4))
                    layer.box(box, theme.WHITE if handle == chosen else theme.BACKDROP, colour)
            label = Box(
                points[0][0] + px(9),
                points[0][1] + px(5) + px(13) * labels_at[points[0]],
                theme.width(handles[0].label, px(12)),
                px(12),
            )
            labels_at[points[0]] += bool(handles[0].label)
            if view.holds(label[:2]) and view.holds((label.right, label.bottom)):
                layer.text(label[:2], handles[0].label, colour, px(12))
        if self._points:
            self._preview()

    def _preview(self) -> None:
        tools, camera, layer = self._tools, self._camera, self._canvas.front
        start, end = (camera.to_view(tools.snapped(self._points[n])) for n in (0, -1))
        if tools.tool == "Tiles":
            tile = tools.plan().tile
            for column, row in tools.stroke(self._points):
                corner, side = camera.to_view((column * tile, row * tile)), tile * camera.zoom
                layer.box(Box(*corner, side, side), theme.faded(theme.ACCENT, 0.35))
        elif tools.tool == "Obstacle":
            layer.circle(start, math.dist(start, end), edge=theme.ACCENT, thickness=2)
        elif tools.tool in ("Wall", "Move"):
            layer.line([start, end], theme.ACCENT, 2)
