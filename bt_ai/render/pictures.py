"""Frames as pictures, with no display needed."""

from __future__ import annotations

from collections import Counter

import numpy as np
from PIL import Image, ImageDraw

from bt_ai import fonts
from bt_ai.frames.frame import Frame, SceneInfo
from bt_ai.render import solid_areas
from bt_ai.render import strokes as drawing
from bt_ai.render.candidates import COLOURS, candidate_strokes, candidates_of, first_asker

_OVERSAMPLING = 2
_MOST_OUTLINES = 5_000


def picture(scene: SceneInfo, frame: Frame, side: int = 800, selected: int = 0) -> Image.Image:
    """Draws a frame, `side` pixels on its longer side, with the `selected` agent's overlays."""
    scale = side / max(scene.size) * _OVERSAMPLING
    width, height = (max(1, round(extent * scale / _OVERSAMPLING)) for extent in scene.size)
    image = Image.new("RGB", (width * _OVERSAMPLING, height * _OVERSAMPLING), drawing.BACKGROUND)
    if scene.solid is not None:
        mask = solid_areas.solid_mask(scene.solid, scene.size)
        image.paste(solid_areas.SOLID, mask=mask.resize(image.size, Image.Resampling.NEAREST))
        lines = solid_areas.grid_lines(scene.solid, scene.size) * scale
        for line in lines.reshape(-1, 4).tolist():
            ImageDraw.Draw(image).line(line, solid_areas.GRID, _OVERSAMPLING)
    for colour, strength in drawing.fields(scene, frame):
        mask = Image.fromarray((strength * 200).astype(np.uint8))
        image.paste(colour, mask=mask.resize(image.size, Image.Resampling.BILINEAR))
    pen = ImageDraw.Draw(image)
    strokes = list(drawing.overlay_strokes(scene, frame, selected))
    asker = selected or first_asker(frame)
    candidates = candidates_of(frame, asker, only_points=not selected)
    strokes += candidate_strokes(candidates)
    is_crowd = len(frame.columns["id"]) > _MOST_OUTLINES
    if is_crowd:
        strokes.append(drawing.Strokes(drawing.WALL, frame.walls, ""))
    for stroke in strokes if is_crowd else [*strokes, *drawing.body_strokes(scene, frame)]:
        for segment in np.clip(stroke.segments * scale, -1e5, 1e5).reshape(-1, 4).tolist():
            pen.line(segment, stroke.colour, _OVERSAMPLING + 1)
    legend: Counter[tuple[str, str]] = Counter()
    for _, colour, label, rows in drawing.coloured_rows(scene, frame):
        legend[label, colour] += len(rows)
        if is_crowd:
            pen.point((frame.columns["position"][rows] * scale).ravel().tolist(), colour)
    image = image.reduce(_OVERSAMPLING)
    pen, font, x = ImageDraw.Draw(image), fonts.sans(12), 8.0
    for (across, down), size, outcome, score in candidates:
        place = np.clip(np.array([across + size, down - size]) * scale / _OVERSAMPLING, -1e5, 1e5)
        pen.text(tuple(place), score, COLOURS[outcome], font, anchor="lm")
    whose = f"   candidates of {frame.label(asker)}" if candidates else ""
    pen.text((8, 6), f"{scene.name}   tick {frame.tick}{whose}", drawing.PLAIN, font)
    for (label, colour), count in legend.items():
        pen.text(
            (x, height - 22),
            f"{label} {count}",
            colour,
            font,
            stroke_width=2,
            stroke_fill=drawing.BACKGROUND,
        )
        x += pen.textlength(f"{label} {count}", font) + 16
    return image
