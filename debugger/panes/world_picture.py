"""Draws the world: bodies as glowing outlines, or a crowd as dots in a texture."""

from __future__ import annotations

import math
from collections import Counter

import numpy as np

from bt_ai.frames.frame import Frame, SceneInfo, SolidAreas
from bt_ai.render import solid_areas
from bt_ai.render import strokes as drawing
from bt_ai.world.geometry import Array, direction

from ..widgets import theme
from ..widgets.geometry import Box, Camera
from ..widgets.plot import Plot, segments

MOST_OUTLINES = 2_500
_MOST_GLOWING = 150
_SMALLEST_OUTLINE = 1.2
"""In pixels of radius. A smaller body would hardly show."""
_SMALLEST_WITH_HEADING = 3.5
_GRID, _RIM = (16, 21, 34, 255), (52, 62, 88, 255)
_SOLID_TEXTURE = -1
SCENERY, OVERLAYS, GLOW, BODIES = range(4)


class WorldPicture:
    """Draws the walls, bodies and overlays of a frame into a plot."""

    def __init__(self, plot: Plot, camera: Camera, scale: float) -> None:
        self._plot, self._camera, self._scale = plot, camera, scale
        self._filled_from: SolidAreas | None = None

    def strokes(self, ends: Array, colour: theme.Colour, weight: float, depth: int) -> None:
        """`ends` is in the world's units."""
        self._plot.lines(self._in_view(ends), colour, weight * self._scale, depth)

    def dashes(self, path: Array, colour: theme.Colour) -> None:
        lengths = np.hypot(*(path[:, 1] - path[:, 0]).T) * self._camera.zoom
        self.strokes(path[lengths.cumsum() // (6 * self._scale) % 2 == 0], colour, 2, OVERLAYS)

    def _in_view(self, points: Array) -> Array:
        placed: Array = points * self._camera.zoom + self._camera.origin
        return placed

    def scenery(self, frame: Frame) -> None:
        width, height = frame.scene.size
        step = 10 ** math.ceil(math.log10(max(width, height, 1) / 25))
        across, down = np.arange(step, width, step), np.arange(step, height, step)
        if frame.scene.solid is None:
            self.strokes(segments(across, 0, across, height), _GRID, 1, SCENERY)
            self.strokes(segments(0, down, width, down), _GRID, 1, SCENERY)
        xs, ys = np.array([0, width, width, 0, 0]), np.array([0, 0, height, height, 0])
        self.strokes(segments(xs[:-1], ys[:-1], xs[1:], ys[1:]), _RIM, 1, SCENERY)
        zoom = self._camera.zoom
        whole = Box(*self._camera.origin, width * zoom, height * zoom)
        self._solid(frame.scene, whole)
        for number, (colour, strength) in enumerate(drawing.fields(frame.scene, frame), 1):
            pixels = self._plot.texture(number, strength.shape[1], strength.shape[0], whole)
            pixels[..., :3] = np.array(theme.parse(colour)[:3]) / 255
            pixels[..., 3] = strength * 0.7
        self._glowing(frame.walls.reshape(-1, 2, 2), theme.parse(drawing.WALL), True)

    def _solid(self, scene: SceneInfo, whole: Box) -> None:
        """A level's tiles. Their texture is filled only when the level changes."""
        if scene.solid is None:
            return
        self.strokes(solid_areas.grid_lines(scene.solid, scene.size), _GRID, 1, SCENERY)
        mask = solid_areas.solid_mask(scene.solid, scene.size)
        pixels = self._plot.texture(_SOLID_TEXTURE, *mask.size, whole)
        if scene.solid is not self._filled_from:
            pixels[..., :3] = np.array(theme.parse(solid_areas.SOLID)[:3]) / 255
            pixels[..., 3] = np.asarray(mask) / 255
            self._filled_from = scene.solid

    def _glowing(self, ends: Array, colour: theme.Colour, glows: bool) -> None:
        if glows:
            self.strokes(ends, theme.faded(colour, 0.16), 5, GLOW)
        self.strokes(ends, colour, 1.4, BODIES)

    def bodies(self, frame: Frame) -> Counter[tuple[str, str]]:
        """Returns how many there are of each label and colour."""
        camera, radii = self._camera, frame.columns["radius"]
        places = self._in_view(frame.columns["position"])
        (x, y), reach = places.T, radii * (2 * camera.zoom)
        seen = (x > -reach) & (y > -reach) & (x < camera.size[0] + reach)
        seen &= y < camera.size[1] + reach
        count, pixels = int(np.count_nonzero(seen)), None
        legend: Counter[tuple[str, str]] = Counter()
        for archetype, colour, label, rows in drawing.coloured_rows(frame.scene, frame):
            legend[label, colour] += len(rows)
            rows = rows[seen[rows]]
            if count > MOST_OUTLINES and len(rows) > MOST_OUTLINES // 50:
                pixels = self._blank() if pixels is None else pixels
                _dot(pixels, places[rows], theme.parse(colour), 1 if count > 20_000 else 2)
            elif len(rows):
                ends = drawing.outlines(archetype.look.shape, frame, rows)
                if (size := radii[rows].max() * camera.zoom) < _SMALLEST_OUTLINE:
                    centres = np.repeat(frame.columns["position"][rows], len(ends) // len(rows), 0)
                    growth = _SMALLEST_OUTLINE / max(size, 1e-6)
                    ends = centres[:, None] + (ends - centres[:, None]) * growth
                self._glowing(ends, theme.parse(colour), count <= _MOST_GLOWING)
                if archetype.nodes and size < _SMALLEST_WITH_HEADING * self._scale:
                    self._headings(frame, rows, theme.parse(colour))
        return legend

    def _headings(self, frame: Frame, rows: Array, colour: theme.Colour) -> None:
        """A short line from each, whose outline is too small to show which way it faces."""
        centres, length = frame.columns["position"][rows], 7 * self._scale / self._camera.zoom
        tips = centres + direction(frame.columns["heading"][rows]) * length
        self.strokes(np.stack([centres, tips], axis=1), colour, 1, BODIES)

    def _blank(self) -> Array:
        # Rounded up, so that resizing the pane makes few textures.
        width, height = (math.ceil(side / 128) * 128 for side in self._camera.size)
        pixels = self._plot.texture(0, width, height, Box(0, 0, width, height))
        pixels.fill(0)
        return pixels


def _dot(pixels: Array, places: Array, colour: theme.Colour, side: int) -> None:
    """Where several share a pixel it is brighter, so that a dense crowd keeps its shape."""
    height, width = pixels.shape[:2]
    x, y = places.astype(np.intp).T
    inside = (x >= 0) & (y >= 0) & (x <= width - side) & (y <= height - side)
    cells = (y * width + x)[inside]
    strength = np.minimum(0.3 + 0.25 * np.bincount(cells)[cells], 1) if side == 1 else 1
    flat = pixels.reshape(-1, 4)
    for shift in {0, side - 1, (side - 1) * width, (side - 1) * (width + 1)}:
        flat[cells + shift] = np.array(colour, np.float32) / 255
        flat[cells + shift, 3] = strength
