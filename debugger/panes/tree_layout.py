"""Where each node of a tree goes: left to right, so that priority reads downwards."""

from __future__ import annotations

import copy
import dataclasses
import itertools
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bt_ai.language.agent.labels import guard_labels, option_labels, transition_labels
from bt_ai.language.agent.spec import NodeSpec, Transition
from bt_ai.language.expressions.expr import Expr

from ..widgets import theme
from ..widgets.geometry import Box, Point

TITLE_SIZE, NOTE_SIZE = 15, 13
TITLE_HEIGHT, NOTE_HEIGHT = 24, 14
PADDING, GLYPH_ROOM = 9, 19
GAP_ACROSS, GAP_DOWN, INDENT = 20, 6, 22
LEGIBLE = 0.75
"""The least zoom at which every word can be read."""
_TEXT_WIDTHS = (265, 205)


class Note(NamedTuple):
    """A line of small text under a node's name. `test` is the guard that it is part of."""

    text: str
    test: Expr | None = None
    transition: tuple[int, Transition] | None = None
    """The one that it is part of, with the index of its `states`."""


@dataclass
class Card:
    """The box that is drawn for one node, with its words."""

    node: NodeSpec
    title: str
    aside: str
    """What follows the title on its line."""
    notes: tuple[Note, ...]
    children: tuple[int, ...]
    """Empty if it is folded."""
    box: Box
    hangs: bool = False
    """Its children are indented under it, not beside it."""


@dataclass(frozen=True)
class TreeLayout:
    """The cards of a tree, each in its place."""

    cards: dict[int, Card]
    """By node index, in tree order."""
    size: Point
    shape: tuple[bool, int] = (False, 0)
    """Whether arguments are cut short, and which way of arranging the cards it is."""

    def showing(self, nodes: Sequence[NodeSpec], index: int) -> Card:
        """The node's card, or that of the folded ancestor which stands for it."""
        while index not in self.cards:
            index = nodes[index].parent
        return self.cards[index]

    def zoom_within(self, room: Point) -> float:
        return min(room[0] / self.size[0], room[1] / self.size[1])


def unfolded(nodes: Sequence[NodeSpec], folded: Collection[str]) -> Iterator[NodeSpec]:
    """The nodes in tree order, leaving out what lies under those with these paths."""
    index = 0
    while index < len(nodes):
        node = nodes[index]
        yield node
        index = max(node.end, index + 1) if node.path in folded else index + 1


def _more_notes(node: NodeSpec, nodes: Sequence[NodeSpec]) -> Iterator[Note]:
    """The message that it waits for, its options, and its transitions."""
    yield from map(Note, guard_labels(node)[:1] if node.on else ())
    if options := [each for each in option_labels(node) if each not in node.detail]:
        yield Note(", ".join(options))
    transitions = [(node.index, each) for each in node.transitions if each.source < 0]
    if node.parent >= 0:
        machine = nodes[node.parent]
        own = (t for t in machine.transitions if t.source >= 0)
        transitions += [(machine.index, t) for t in own if machine.children[t.source] == node.index]
    for words, transition in zip(transition_labels(nodes, node), transitions, strict=True):
        yield Note(words, None, transition)


def _card(
    node: NodeSpec, nodes: Sequence[NodeSpec], is_folded: bool, room: float, is_brief: bool
) -> Card:
    role = "" if node.role == "child" else f"{node.role}: "
    title = theme.shortened(role + node.name, TITLE_SIZE, room)
    aside = " ".join(
        (node.detail if node.name == node.key else f"{node.key} {node.detail}").split()
    )
    heading = theme.width(title, TITLE_SIZE) + GLYPH_ROOM
    notes = []
    beside = room + GLYPH_ROOM - heading - theme.width("  ", NOTE_SIZE)
    if is_brief:
        aside = theme.shortened(aside, NOTE_SIZE, beside)
    elif theme.width(aside, NOTE_SIZE) > beside:
        notes, aside = [Note(line) for line in theme.wrapped(aside, NOTE_SIZE, room, 3)], ""
    aside = aside and f"  {aside}"
    options = {"if": node.start_if, "while": node.keep_while}
    for word, value in (options | {"score": node.score, "weight": node.weight}).items():
        if value:
            lines = theme.wrapped(f"{word} {value.text}", NOTE_SIZE, room, 5)
            notes += [Note(line, options.get(word)) for line in lines]
    for note in _more_notes(node, nodes):
        notes += [note._replace(text=line) for line in theme.wrapped(note.text, NOTE_SIZE, room, 3)]
    if is_folded and node.end > node.index + 1:
        notes.append(Note(f"▸ {node.end - node.index - 1} folded"))
    widths = [theme.width(note.text, NOTE_SIZE) for note in notes]
    width = max([heading + theme.width(aside, NOTE_SIZE), *widths]) + 2 * PADDING
    height = TITLE_HEIGHT + NOTE_HEIGHT * len(notes) + (2 if notes else 0)
    children = () if is_folded else node.below or node.children
    return Card(node, title, aside, tuple(notes), children, Box(0, 0, width, height))


def _arranged(cards: dict[int, Card]) -> TreeLayout:
    """Places the cards. Each subtree has a band of its own, so no two cards can overlap."""
    bands: dict[int, float] = {}
    stacks: dict[int, float] = {}
    for index, card in reversed(cards.items()):
        stacks[index] = sum(bands[child] + GAP_DOWN for child in card.children) - GAP_DOWN
        height = card.box.height
        bands[index] = (
            height + GAP_DOWN + stacks[index] if card.hangs else max(height, stacks[index])
        )
    tops, bottom = {}, -3.0 * GAP_DOWN
    for index in (index for index, card in cards.items() if card.node.parent < 0):  # handlers too
        tops[index] = bottom + 3 * GAP_DOWN
        bottom = tops[index] + bands[index]
    for index, card in cards.items():
        if card.hangs:
            card.box = card.box._replace(y=tops[index])
            left, top = card.box.x + INDENT, card.box.bottom + GAP_DOWN
        else:
            card.box = card.box._replace(y=tops[index] + (bands[index] - card.box.height) / 2)
            left, top = (
                card.box.right + GAP_ACROSS,
                tops[index] + (bands[index] - stacks[index]) / 2,
            )
        widest = max((cards[child].box.width for child in card.children), default=0)
        for child in card.children:
            tops[child], top = top, top + bands[child] + GAP_DOWN
            box = cards[child].box
            # Below the branches a parent keeps its own width, which leaves room for its subtree.
            is_narrow = index > 0 and cards[child].children
            cards[child].box = Box(left, 0, box.width if is_narrow else widest, box.height)
    return TreeLayout(cards, (max(card.box.right for card in cards.values()), bottom))


def _shapes(nodes: Sequence[NodeSpec], folded: Collection[str], is_brief: bool) -> list[TreeLayout]:
    """Layouts from the widest to the narrowest, in which children hang under their parents."""
    depths, shown = {-1: -1}, list(unfolded(nodes, folded))
    for node in shown:
        depths[node.index] = depths[node.parent] + 1
    cards = {
        width: [_card(node, nodes, node.path in folded, width, is_brief) for node in shown]
        for width in _TEXT_WIDTHS
    }
    layouts: list[TreeLayout] = []
    for hang_from, root_hangs, width in itertools.product(
        (math.inf, 3, 2, 1), (False, True), cards
    ):
        copies = {card.node.index: copy.copy(card) for card in cards[width]}
        for index, card in copies.items():
            hangs = depths[index] >= hang_from if index else root_hangs
            card.hangs = hangs and bool(card.children)
        layouts.append(dataclasses.replace(_arranged(copies), shape=(is_brief, len(layouts))))
    return layouts


def lay_out(
    nodes: Sequence[NodeSpec],
    folded: Collection[str],
    room: Point,
    shape: tuple[bool, int] | None = None,
) -> TreeLayout:
    """The layout of this shape, or else the one that reads best in `room`.

    No guard is cut short.
    """
    if shape:
        return _shapes(nodes, folded, shape[0])[shape[1]]
    for is_brief in (False, True):
        layouts = _shapes(nodes, folded, is_brief)
        best = max(layouts, key=lambda layout: min(layout.zoom_within(room), 0.95))
        if best.zoom_within(room) >= LEGIBLE:
            return best
    # It will scroll, and should do so only up and down, and as little as it can.
    return max(layouts, key=lambda each: (min(room[0] / each.size[0], 0.85), -each.size[1]))
