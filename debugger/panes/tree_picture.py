"""Draws a tree as cards and the wires between them. Each outcome has its own glyph and outline."""

from __future__ import annotations

from bt_ai.runtime.trace import FAILURE, INTERRUPTED, RUNNING, SUCCESS
from bt_ai.runtime.why import last_transition
from bt_ai.session.protocol import NOT_TICKED

from ..state import DebuggerState
from ..widgets import theme
from ..widgets.canvas import Layer
from ..widgets.geometry import Box, Camera, Point
from .tree_layout import (
    GAP_ACROSS,
    INDENT,
    NOTE_HEIGHT,
    NOTE_SIZE,
    PADDING,
    TITLE_HEIGHT,
    TITLE_SIZE,
    Card,
    TreeLayout,
)

_FILLS = {RUNNING: 0.24, SUCCESS: 0.13, FAILURE: 0.09, INTERRUPTED: 0.16, NOT_TICKED: 0.05}
_VERDICTS = {True: (130, 226, 180, 255), False: (250, 150, 160, 255)}
_SMALLEST_TEXT = 7


def in_view(camera: Camera, box: Box) -> Box:
    return Box(*camera.to_view((box.x, box.y)), box.width * camera.zoom, box.height * camera.zoom)


def draw_wires(layer: Layer, state: DebuggerState, layout: TreeLayout, camera: Camera) -> None:
    lit: list[list[Point]] = []
    for card in layout.cards.values():
        box = card.box
        for child in card.children:
            end = layout.cards[child].box
            y = end.centre[1] if not layout.cards[child].hangs else end.y + TITLE_HEIGHT / 2
            x = box.x + INDENT / 2 if card.hangs else box.right + GAP_ACROSS / 2
            start = (
                [(x, box.bottom)]
                if card.hangs
                else [(box.right, box.centre[1]), (x, box.centre[1])]
            )
            if not card.hangs and abs(y - box.centre[1]) < 4:  # a tiny step would look like a flaw
                start, y = start[:1], box.centre[1]
            points = [camera.to_view(point) for point in (*start, (x, y), (end.x, y))]
            low, high = sorted((points[0][1], points[-1][1]))
            if high >= 0 and low <= camera.size[1]:
                points = [(round(x), round(y)) for x, y in points]
                if state.outcome(child) == RUNNING:
                    lit.append(points)
                else:
                    layer.line(points, theme.WIRE)
    for points in lit:
        layer.line(points, theme.AMBER, max(2.5 * camera.zoom, 1.5))


def draw_card(layer: Layer, state: DebuggerState, card: Card, box: Box, camera: Camera) -> None:
    outcome, zoom = state.outcome(card.node.index), camera.zoom
    colour, is_idle = theme.OUTCOME_COLOURS[outcome], outcome == NOT_TICKED
    rounding = (TITLE_HEIGHT / 2 if card.node.type == "check" else 5) * zoom
    edge = theme.WIRE if is_idle else theme.tinted(colour, 0.6 if outcome == FAILURE else 1)
    thickness = 2 if outcome in (RUNNING, INTERRUPTED) else 1
    fill = theme.PANE if card.node.disabled else theme.tinted(colour, _FILLS[outcome])
    layer.box(box, fill, theme.EDGE if card.node.disabled else edge, rounding, thickness)
    if TITLE_SIZE * zoom < _SMALLEST_TEXT:
        return
    # Rounded down, since a glyph comes only in whole sizes and must stay within its card.
    large, small = int(TITLE_SIZE * zoom + 0.3), int(NOTE_SIZE * zoom + 0.3)
    left, middle = box.x + PADDING * zoom, box.y + TITLE_HEIGHT * zoom / 2
    plain = theme.FAINT if is_idle else theme.DIM

    shade = theme.WIRE if card.node.disabled else theme.DIM if is_idle else theme.TEXT

    def write(x: float, y: float, words: str, shade: theme.Colour, size: int) -> None:
        if size >= _SMALLEST_TEXT and 0 <= y <= camera.size[1] - size:  # never half a line
            layer.text((x, y), words, shade, size)

    write(left, middle - large / 2, card.title, shade, large)
    if not is_idle:
        write(
            box.right - 18 * zoom, middle - large / 2, theme.OUTCOME_GLYPHS[outcome], colour, large
        )
    end = left + theme.width(card.title, large)
    write(end, middle + large * 0.3 - small * 0.8, card.aside, plain, small)
    for number, note in enumerate(card.notes):
        verdict = state.trace.verdict(note.test) if note.test and not is_idle else None
        y = box.y + (TITLE_HEIGHT - 3 + NOTE_HEIGHT * number) * zoom
        tint = plain if verdict is None else _VERDICTS[verdict]
        if note.transition:
            machine, transition = note.transition
            tint = (
                theme.AMBER
                if transition is last_transition(state.nodes[machine], state.trace)
                else tint
            )
        write(left, y, note.text, tint, small)
