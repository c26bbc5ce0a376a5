"""The tree pane: pan, zoom, fold, search, and choose a node."""

from __future__ import annotations

import functools

import dearpygui.dearpygui as dpg

from bt_ai.language.agent.spec import NodeSpec

from ..dialogs import Dialogs
from ..editor import Editor
from ..widgets import theme
from ..widgets.controls import Button, Panel, text_box
from ..widgets.form import Choice, ShortcutChoice
from ..widgets.geometry import Box, Camera
from ..widgets.pointer import Pointer
from . import node_choices
from .tree_dragging import NodeDrag
from .tree_layout import LEGIBLE, Card, TreeLayout, lay_out
from .tree_picture import draw_card, draw_wires, in_view

_EDIT_MENU = (
    *("A", "Shift+A", "W", "U", "T", "F2", "S", "X", ""),
    *("Ctrl+D", "Ctrl+C", "Ctrl+X", "Ctrl+V", "Delete", ""),
    "E",
)
"""The shortcuts in the Edit mode's menu. An empty one is a dividing line."""


def matches(node: NodeSpec, text: str) -> bool:
    guards = (guard.text for guard in (node.start_if, node.keep_while) if guard)
    return text.casefold() in " ".join((node.name, node.key, node.detail, *guards)).casefold()


class TreePane:
    """The pane that draws the tree and takes the mouse over it."""

    def __init__(self, editor: Editor, dialogs: Dialogs, root: int, choice: ShortcutChoice) -> None:
        state, style = editor.state, dialogs.style
        self._editor, self._state, self._dialogs, self._choice = editor, state, dialogs, choice
        self._px, self._scale = style.px, style.scale
        self.panel = Panel(style, root, "TREE")
        self._canvas = self.panel.canvas()
        self._pointer, self._camera = Pointer(self._canvas), Camera()
        self._drag = NodeDrag(editor, self._pointer, self._canvas.front)
        self._laid_out: tuple[tuple[object, ...], TreeLayout] | None = None
        self._reveals, self._shows_all = state.reveals, False
        controls = self.panel.controls
        self._search = text_box(style, controls, self._find_next, hint="search", width=style.px(84))
        Button(style, controls, "Running", self.jump, "Go to the running node (J)")
        self._fold = Button(
            style, controls, "Fold", self._fold_all, "Fold all that is not running, or unfold all"
        )
        Button(style, controls, "Fit", self.fit, "Show the whole tree; again for a legible size")

    def place(self, box: Box) -> None:
        self.panel.place(box)
        self._canvas.place(box, self.panel.body)
        self._camera.size = self._canvas.size

    def search(self) -> None:
        dpg.focus_item(self._search)

    def jump(self) -> None:
        self._shows_all, self._camera.fitted = False, True
        self._state.choose(self._state.running)

    def fit(self) -> None:
        self._shows_all = not (self._shows_all and self._camera.fitted)
        self._camera.fitted = True

    def _fold_all(self) -> None:
        state = self._state
        idle = {
            n.path for n in state.nodes[1:] if n.children and n.index not in state.trace.running
        }
        state.folded = set() if state.folded else idle
        self._shows_all, self._camera.fitted = False, True

    def _find_next(self, text: str) -> None:
        state = self._state
        found = [node for node in state.nodes if matches(node, text)]
        if not found:
            state.say(f"No node's name, value or guard has '{text}' in it.")
        elif text:
            after = state.chosen.index if state.chosen else -1
            state.choose(next((node for node in found if node.index > after), found[0]))
            self._shows_all = False
            self.search()

    def _layout(self) -> TreeLayout:
        state, (width, height) = self._state, self._canvas.size
        room = ((width - self._px(20)) / self._scale, (height - self._px(12)) / self._scale)
        key = (
            state.archetype,
            state.archetype and state.archetype.name,
            frozenset(state.folded),
            room,
        )
        if self._laid_out is None or self._laid_out[0] != key:
            # Through an edit the tree keeps its shape, so that no node jumps.
            before = (
                self._laid_out[1] if self._laid_out and self._laid_out[0][1:] == key[1:] else None
            )
            layout = lay_out(state.nodes, state.folded, room, before.shape if before else None)
            if before and self._camera.fitted and layout.zoom_within(room) < LEGIBLE:
                layout = lay_out(state.nodes, state.folded, room)
            self._laid_out = (key, layout)
        return self._laid_out[1]

    def draw(self, wheel: float) -> None:
        state = self._state
        self._pointer.read(wheel)
        if state.nodes:
            layout = self._layout()
            self._aim(layout)
            self._draw_tree(layout)
        else:
            words = (
                f"{state.label} has no tree."
                if state.archetype
                else "Click an agent to see its tree."
            )
            self._canvas.back.text((self._px(12), self._px(8)), words, theme.DIM, self._px(15))
        self._fold.show("Unfold" if state.folded else "Fold")
        notes = [", a draft"] * state.shows_draft + [", not in play"] * state.is_gone
        self.panel.head(state.label and state.label + "".join(notes[:1]))
        self._canvas.flush()

    def _aim(self, layout: TreeLayout) -> None:
        state, camera, pointer = self._state, self._camera, self._pointer
        whole = min(
            camera.zoom_to_hold(layout.size, (self._px(7), self._px(5))), 1.25 * self._scale
        )
        if pointer.wheel:
            camera.zoom_about(pointer.at, pointer.wheel, whole / 2, 3 * self._scale)
        if pointer.moved != (0, 0) and not self._drag.node:
            camera.pan(pointer.moved)
        wanted = state.chosen if self._reveals != state.reveals else None
        self._reveals = state.reveals
        if camera.fitted and (self._shows_all or whole >= LEGIBLE * self._scale):
            camera.x, camera.y, camera.zoom = layout.size[0] / 2, layout.size[1] / 2, whole
        elif camera.fitted:  # too large to read at once, so the view goes where the action is
            across = (camera.size[0] - self._px(20)) / layout.size[0]
            camera.zoom = min(max(across, LEGIBLE * self._scale), 0.9 * self._scale)
            wanted = state.chosen or state.running or state.nodes[0]
        if wanted:
            box = layout.showing(state.nodes, wanted.index).box
            seen = in_view(camera, box)
            if seen.x < 0 or seen.right > camera.size[0]:
                camera.x = box.centre[0]
            if seen.y < 0 or seen.bottom > camera.size[1]:
                camera.y = box.centre[1]
        if camera.fitted:
            halves = [(side / 2 - self._px(7)) / camera.zoom for side in camera.size]
            camera.x, camera.y = (
                min(max(at, half), extent - half) if extent > 2 * half else extent / 2
                for at, half, extent in zip((camera.x, camera.y), halves, layout.size, strict=True)
            )

    def _draw_tree(self, layout: TreeLayout) -> None:
        state, camera, pointer, layer = self._state, self._camera, self._pointer, self._canvas.back
        view, zoom, under = Box(0, 0, *camera.size), camera.zoom, None
        sought, chosen = dpg.get_value(self._search), state.chosen
        with_breakpoints, forced = node_choices.breakpoint_paths(state), state.session.forced
        failure, faulty = state.frame.failure, self._faulty()
        raised = failure.node if failure and failure.agent == state.agent and state.record else -1
        draw_wires(layer, state, layout, camera)
        for card in layout.cards.values():
            box, node = in_view(camera, card.box), card.node
            if not box.meets(view):
                continue
            draw_card(layer, state, card, box, camera)
            if (pointer.over or self._drag.node) and box.grown(3).holds(pointer.at):
                under = card
            if node is chosen:
                layer.box(box.grown(3), edge=theme.WHITE, rounding=7 * zoom, thickness=1.5)
            elif sought and matches(node, sought):
                layer.box(box.grown(2), edge=theme.ACCENT, rounding=7 * zoom, thickness=2)
            elif card is under and pointer.pointing:
                layer.box(box.grown(2), edge=theme.FAINT, rounding=7 * zoom)
            if node.path in with_breakpoints:
                layer.circle((box.x + 1, box.y + 1), max(5 * zoom, 3), (255, 64, 80, 255))
            if badge := node_choices.forced_badge(forced, state.agent, node):
                self._badge(box, badge)
            elif node.index == raised:
                self._badge(box, "raised", theme.RED)
            elif node in faulty:
                self._badge(box, "error", theme.RED)
        self._show_place(layout)
        with state.reporting():
            place = in_view(camera, under.box) if under else None
            self._drag.act(under.node if under else None, place, self._px(13))
            self._act(under)

    def _faulty(self) -> list[NodeSpec]:
        """In a draft, the nodes in which its errors lie."""
        state, found = self._state, []
        for fault in state.project.faults if state.project and state.shows_draft else ():
            before = [n for n in state.nodes if n.at.file == fault.at.file and n.at <= fault.at]
            found += [max(before, key=lambda node: node.at)] if before else []
        return found

    def _badge(self, box: Box, words: str, colour: theme.Colour = theme.ACCENT) -> None:
        size = self._px(11)
        room = theme.width(words, size) + 8
        badge = Box(box.right - room - self._px(20), box.y - size + 2, room, size + 3)
        self._canvas.front.box(badge, colour, rounding=3)
        self._canvas.front.text((badge.x + 4, badge.y + 1), words, theme.BACKDROP, size)

    def _show_place(self, layout: TreeLayout) -> None:
        """A bar that tells how much of a tall tree is in view."""
        (width, height), whole = self._camera.size, in_view(self._camera, Box(0, 0, *layout.size))
        if whole.height > height:
            top = min(max(-whole.y / whole.height, 0), 1) * height
            bar = Box(width - 6, top, 4, max(height * height / whole.height, 12))
            self._canvas.front.box(bar, theme.WIRE, rounding=2)

    def _act(self, under: Card | None) -> None:
        state, pointer = self._state, self._pointer
        if pointer.double_clicked and under:
            state.fold(under.node)
        elif pointer.clicked or (pointer.menu and under):
            state.choose(under.node if under else None)
        if pointer.clicked or pointer.menu:
            self._editor.is_in_world = False
            if under and self._editor.page != "Why":
                self._editor.page = "Node"
        if pointer.menu and under and self._editor.is_on:
            self._dialogs.menu([chord and self._choice("", chord) for chord in _EDIT_MENU])
        elif pointer.menu and under and state.archetype:
            node = under.node
            choices: list[Choice | str] = [f"Break for {state.label} on"]
            choices += node_choices.breaks(state, node, False)
            choices += [
                f"Break for any {state.archetype.kind} on",
                *node_choices.breaks(state, node, True),
            ]
            choices += [
                "",
                *node_choices.forcings(state, node)[: 1 if state.session.cannot("force") else 3],
            ]
            if node.children:
                label = "unfold" if node.path in state.folded else "fold"
                choices += ["", Choice(label, functools.partial(state.fold, node))]
            self._dialogs.menu(choices)
