"""The selected agent's tree: pan, zoom, fold, search, and choose a node."""

from __future__ import annotations

import functools
from typing import Any

import dearpygui.dearpygui as dpg

from bt_ai.language.agent.spec import NodeSpec

from ..dialogs import Dialogs
from ..state import DebuggerState
from ..widgets import theme
from ..widgets.controls import Button, Panel, text_box
from ..widgets.form import Choice
from ..widgets.geometry import Box, Camera
from ..widgets.pointer import Pointer
from . import node_choices
from .tree_layout import LEGIBLE, Card, TreeLayout, lay_out
from .tree_picture import draw_card, draw_wires, in_view


def matches(node: NodeSpec, text: str) -> bool:
    guards = (guard.text for guard in (node.start_if, node.keep_while) if guard)
    return text.casefold() in " ".join((node.name, node.key, node.detail, *guards)).casefold()


class TreePane:
    def __init__(self, desk: DebuggerState, dialogs: Dialogs, root: int) -> None:
        self._desk, self._dialogs, style = desk, dialogs, dialogs.style
        self._px, self._scale = style.px, style.scale
        self.panel = Panel(style, root, "TREE")
        self._canvas = self.panel.canvas()
        self._pointer, self._camera = Pointer(self._canvas), Camera()
        self._laid_out: tuple[Any, TreeLayout] | None = None
        self._reveals, self._shows_all = desk.reveals, False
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
        self._desk.choose(self._desk.running)

    def fit(self) -> None:
        self._shows_all = not (self._shows_all and self._camera.fitted)
        self._camera.fitted = True

    def _fold_all(self) -> None:
        desk = self._desk
        idle = {n.path for n in desk.nodes[1:] if n.children and n.index not in desk.trace.running}
        desk.folded = set() if desk.folded else idle
        self._shows_all, self._camera.fitted = False, True

    def _find_next(self, text: str) -> None:
        desk = self._desk
        found = [node for node in desk.nodes if matches(node, text)]
        if not found:
            desk.say(f"No node's name, value or guard has '{text}' in it.")
        elif text:
            after = desk.chosen.index if desk.chosen else -1
            desk.choose(next((node for node in found if node.index > after), found[0]))
            self._shows_all = False
            self.search()

    def _layout(self) -> TreeLayout:
        desk, (width, height) = self._desk, self._canvas.size
        room = ((width - self._px(20)) / self._scale, (height - self._px(12)) / self._scale)
        key = (desk.cast, frozenset(desk.folded), room)
        if self._laid_out is None or self._laid_out[0] != key:
            self._laid_out = (key, lay_out(desk.nodes, desk.folded, room))
        return self._laid_out[1]

    def draw(self, wheel: float) -> None:
        desk = self._desk
        self._pointer.read(wheel)
        if desk.nodes:
            layout = self._layout()
            self._aim(layout)
            self._draw_tree(layout)
        else:
            words = f"{desk.label} has no tree." if desk.cast else "Click an agent to see its tree."
            self._canvas.back.text((self._px(12), self._px(8)), words, theme.DIM, self._px(15))
        self._fold.show("Unfold" if desk.folded else "Fold")
        self.panel.head(f"{desk.label}, not in play" if desk.cast and desk.is_gone else desk.label)
        self._canvas.flush()

    def _aim(self, layout: TreeLayout) -> None:
        desk, camera, pointer = self._desk, self._camera, self._pointer
        whole = min(
            camera.zoom_to_hold(layout.size, (self._px(7), self._px(5))), 1.25 * self._scale
        )
        if pointer.wheel:
            camera.zoom_about(pointer.at, pointer.wheel, whole / 2, 3 * self._scale)
        if pointer.moved != (0, 0):
            camera.pan(pointer.moved)
        wanted = desk.chosen if self._reveals != desk.reveals else None
        self._reveals = desk.reveals
        if camera.fitted and (self._shows_all or whole >= LEGIBLE * self._scale):
            camera.x, camera.y, camera.zoom = layout.size[0] / 2, layout.size[1] / 2, whole
        elif camera.fitted:  # too large to read at once, so the view goes where the action is
            across = (camera.size[0] - self._px(20)) / layout.size[0]
            camera.zoom = min(max(across, LEGIBLE * self._scale), 0.9 * self._scale)
            wanted = desk.chosen or desk.running or desk.nodes[0]
        if wanted:
            box = layout.showing(desk.nodes, wanted.index).box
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
        desk, camera, pointer, layer = self._desk, self._camera, self._pointer, self._canvas.back
        view, zoom, under = Box(0, 0, *camera.size), camera.zoom, None
        sought, chosen = dpg.get_value(self._search), desk.chosen
        broken, forced = node_choices.broken_paths(desk), desk.session.forced
        draw_wires(layer, desk, layout, camera)
        for card in layout.cards.values():
            box, node = in_view(camera, card.box), card.node
            if not box.meets(view):
                continue
            draw_card(layer, desk, card, box, camera)
            if pointer.over and box.holds(pointer.at):
                under = card
            if node is chosen:
                layer.box(box.grown(3), edge=theme.WHITE, rounding=7 * zoom, thickness=1.5)
            elif sought and matches(node, sought):
                layer.box(box.grown(2), edge=theme.ACCENT, rounding=7 * zoom, thickness=2)
            elif card is under and pointer.pointing:
                layer.box(box.grown(2), edge=theme.FAINT, rounding=7 * zoom)
            if node.path in broken:
                layer.circle((box.x + 1, box.y + 1), max(5 * zoom, 3), (255, 64, 80, 255))
            if result := forced.get((desk.agent, node.path)):
                self._badge(box, f"forced {result}")
        self._show_place(layout)
        self._act(under)

    def _badge(self, box: Box, words: str) -> None:
        size = self._px(11)
        room = theme.width(words, size) + 8
        badge = Box(box.right - room - self._px(20), box.y - size + 2, room, size + 3)
        self._canvas.front.box(badge, theme.ACCENT, rounding=3)
        self._canvas.front.text((badge.x + 4, badge.y + 1), words, theme.BACKDROP, size)

    def _show_place(self, layout: TreeLayout) -> None:
        """A bar that tells how much of a tall tree is in view."""
        (width, height), whole = self._camera.size, in_view(self._camera, Box(0, 0, *layout.size))
        if whole.height > height:
            top = min(max(-whole.y / whole.height, 0), 1) * height
            bar = Box(width - 6, top, 4, max(height * height / whole.height, 12))
            self._canvas.front.box(bar, theme.WIRE, rounding=2)

    def _act(self, under: Card | None) -> None:
        desk, pointer = self._desk, self._pointer
        if pointer.double_clicked and under:
            desk.fold(under.node)
        elif pointer.clicked or (pointer.menu and under):
            desk.choose(under.node if under else None)
        if pointer.menu and under and desk.cast:
            node = under.node
            choices: list[Choice | str] = [f"Break for {desk.label} on"]
            choices += node_choices.breaks(desk, node, False)
            choices += [
                f"Break for any {desk.cast.kind} on",
                *node_choices.breaks(desk, node, True),
            ]
            choices += [
                "",
                *node_choices.forcings(desk, node)[: 1 if desk.session.cannot("force") else 3],
            ]
            if node.children:
                label = "unfold" if node.path in desk.folded else "fold"
                choices += ["", Choice(label, functools.partial(desk.fold, node))]
            self._dialogs.menu(choices)
