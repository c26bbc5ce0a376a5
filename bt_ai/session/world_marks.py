"""Messages and leaves' own drawings, as lines and words in the world."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
from PIL import ImageColor

from bt_ai.batches import Array
from bt_ai.frames.frame import Frame, SceneInfo, SentMessage
from bt_ai.plain import printable
from bt_ai.render.strokes import Strokes, arcs, is_finite, shortest_offset
from bt_ai.session.protocol import Arrow, Caption, Focus

ARROW_SECONDS = 0.5
"""How long a message's arrow stays, since one tick is too short to see."""
MESSAGE_COLOUR, _OTHERS_MESSAGE_COLOUR, _DRAWN_COLOUR = "#ffd866", "#7d6c3c", "#7ae0ff"
_MOST_ARROWS = 300
Point = tuple[float, float]


def arrows_of(frame: Frame, agent: int, messages: Sequence[SentMessage]) -> list[Arrow]:
    """An arrow for each message, between where its two agents are now. The agent's own first."""
    pairs = dict.fromkeys((each.name, each.sender, each.receiver) for each in reversed(messages))
    arrows = []
    for name, *ends in sorted(pairs, key=lambda pair: agent not in pair[1:])[:_MOST_ARROWS]:
        start, end = (_place(frame, id) for id in ends)
        if start and end and start != end:
            arrows.append(Arrow(name, start, end, agent in ends))
    return arrows


def _place(frame: Frame, id: int) -> Point | None:
    row = frame.row(id)
    if row < 0 or not frame.columns["present"][row]:
        return None
    x, y = frame.columns["position"][row].tolist()
    return x, y


def strokes(scene: SceneInfo, focus: Focus) -> Iterator[Strokes]:
    unit = max(scene.size) / 100
    for name, is_own in dict.fromkeys((each.name, each.is_own) for each in reversed(focus.arrows)):
        alike = [each for each in focus.arrows if (each.name, each.is_own) == (name, is_own)]
        colour = MESSAGE_COLOUR if is_own else _OTHERS_MESSAGE_COLOUR
        ends = np.concatenate([_arrow(scene, each, unit) for each in alike])
        yield Strokes(colour, ends, f"message {name}" if is_own else "others' messages")
    for kind, colour, _, numbers in focus.drawings:
        values = np.clip(np.array(numbers, float), -1e9, 1e9)
        if kind == "path" and len(values) % 2 == 0:
            points = values.reshape(-1, 2)
            ends = np.stack([points[:-1], points[1:]], axis=1)
        elif kind == "cone" and len(values) == 5:
            ends = arcs(values[None, :2], values[4:], values[2:3], values[3:4])
        else:
            continue
        if len(ends := ends[np.isfinite(ends).all(axis=(1, 2))]):
            yield Strokes(_colour(colour), ends, "")


def _arrow(scene: SceneInfo, arrow: Arrow, unit: float) -> Array:
    start = np.array(arrow.start)
    offset = shortest_offset(scene, np.array(arrow.end) - start)
    length = math.hypot(*offset) or 1
    along = offset / length * min(unit, length / 4)
    across, tip = np.array([-along[1], along[0]]) / 2, start + offset - along
    barbs = [[tip - 1.3 * along + side * across, tip] for side in (-1, 1)]
    segments = np.array([[start + along, tip], *barbs])
    across_edge = np.array(arrow.end) - start - offset  # it leaves on one side, and comes in again
    return (
        np.concatenate([segments, segments + across_edge])
        if abs(across_edge).max() > 1
        else segments
    )


def captions(focus: Focus) -> Iterator[Caption]:
    for kind, colour, text, numbers in focus.drawings:
        if kind == "text" and all(map(is_finite, numbers)):
            place = (numbers[0], numbers[1]) if len(numbers) == 2 else focus.position
            yield Caption(place, printable(text).replace("\n", " "), _colour(colour))


def message_words(
    frame: Frame, agent: int, messages: Sequence[SentMessage]
) -> list[tuple[int, str]]:
    """For an agent's timeline: each tick's messages, sent and received, as one mark."""
    others: dict[tuple[int, str, bool], list[int]] = {}
    for each in messages:
        is_received = each.receiver == agent
        key = (each.tick, each.name, is_received)
        others.setdefault(key, []).append(each.sender if is_received else each.receiver)
    marks: dict[int, list[str]] = {}
    for (tick, name, is_received), ids in others.items():
        who = f"{len(ids)} agents" if len(set(ids)) > 1 else frame.label(ids[0]) if ids[0] else ""
        marks.setdefault(tick, []).append(f"{name} {'←' if is_received else '→'} {who}".strip())
    return [(tick, ", ".join(words)) for tick, words in marks.items()]


def _colour(written: str) -> str:
    try:
        return "#{:02x}{:02x}{:02x}".format(*(min(n, 255) for n in ImageColor.getrgb(written)[:3]))
    except ValueError:  # none was given, or it is no colour
        return _DRAWN_COLOUR
