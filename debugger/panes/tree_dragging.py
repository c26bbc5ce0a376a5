"""Dragging a node in the tree pane, to put it before, after or inside another."""

from __future__ import annotations

from bt_ai.authoring.editing import words
from bt_ai.authoring.editing.tree_edits import Where
from bt_ai.language.agent.spec import NodeSpec

from .. import tree_commands
from ..editor import Editor
from ..widgets import theme
from ..widgets.canvas import Layer
from ..widgets.geometry import Box
from ..widgets.pointer import Pointer


def landing(node: NodeSpec, box: Box, y: float) -> Where:
    """Where a drop at height `y` puts a node: before, after, or in a parent's middle inside."""
    share = (y - box.y) / box.height
    holds_nodes = words.is_parent(node.key)
    if holds_nodes and (0.25 < share < 0.75 or node.index == 0):
        return "inside"
    return "before" if share < 0.5 else "after"


class NodeDrag:
    """The state of dragging a node with the mouse in the tree pane."""

    def __init__(self, editor: Editor, pointer: Pointer, layer: Layer) -> None:
        self._editor, self._pointer, self._layer = editor, pointer, layer
        self.node: NodeSpec | None = None

    def act(self, under: NodeSpec | None, box: Box | None, size: int) -> None:
        """`under` is the node at the pointer, drawn in `box`. `size` is that of text."""
        pointer, carried = self._pointer, self.node
        if pointer.pressed:
            self.node = under if self._editor.is_on else None
        elif not pointer.held:
            self.node = None
        if carried is None or not (pointer.dragging or pointer.dropped):
            return
        is_elsewhere = under is not None and not carried.index <= under.index < carried.end
        where = landing(under, box, pointer.at[1]) if under and box and is_elsewhere else None
        if pointer.dropped:
            if under and where:
                self._editor.state.choose(carried)
                tree_commands.drop(self._editor, carried, under, where)
            return
        if box and where == "inside":
            self._layer.box(box.grown(3), edge=theme.ACCENT, rounding=6, thickness=3)
        elif box and where:
            y = box.y - 5 if where == "before" else box.bottom + 1
            self._layer.box(Box(box.x, y, box.width, 4), theme.ACCENT, rounding=2)
        label = theme.shortened(carried.name, size, size * 14)
        tag = Box(pointer.at[0] + 12, pointer.at[1] + 8, theme.width(label, size) + 10, size + 6)
        self._layer.box(tag, theme.HOVERED, rounding=4)
        self._layer.text((tag.x + 5, tag.y + 3), label, theme.TEXT, size)
