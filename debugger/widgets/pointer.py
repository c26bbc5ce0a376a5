"""The mouse over one canvas: hovering, clicks, drags and the wheel."""

from __future__ import annotations

import math

import dearpygui.dearpygui as dpg

from .canvas import Canvas
from .geometry import Point

_DRAG_FROM = 4


class Pointer:
    """What the mouse did over one canvas in the last frame."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._button: int | None = None
        self.at: Point = (0.0, 0.0)
        self.pressed_at: Point = (0.0, 0.0)
        self.moved: Point = (0.0, 0.0)
        """How far a drag went in this frame."""
        self.wheel = 0.0
        self.over = self.pressed = self.clicked = self.double_clicked = self.menu = False
        self.dragging = self.dropped = False
        self.pointing = False
        """Over it, and not merely where it lay when the window opened."""
        self._lay_at: Point | None = None

    @property
    def held(self) -> bool:
        return bool(self._button == dpg.mvMouseButton_Left)

    def read(self, wheel: float) -> None:
        x, y = dpg.get_mouse_pos(local=False)
        before, self.at = self.at, (x - self._canvas.box.x, y - self._canvas.box.y)
        self.over = bool(dpg.is_item_hovered(self._canvas.item))
        self._lay_at = self._lay_at or ((x, y) if self.over else None)
        self.pointing = self.over and (x, y) != self._lay_at
        self.wheel = wheel if self.over else 0.0
        self.moved, just_clicked = (0.0, 0.0), self.clicked
        self.pressed = self.clicked = self.double_clicked = self.menu = self.dropped = False
        if self._button is None:
            if self.over:
                self._notice_press(just_clicked)
            return
        if not self.dragging and math.dist(self.at, self.pressed_at) > _DRAG_FROM:
            self.dragging, before = True, self.pressed_at
        if self.dragging:
            self.moved = (self.at[0] - before[0], self.at[1] - before[1])
        if not dpg.is_mouse_button_down(self._button):
            self.clicked = self.held and not self.dragging
            self.menu = self._button == dpg.mvMouseButton_Right and not self.dragging
            self.dropped, self.dragging, self._button = self.dragging, False, None

    def _notice_press(self, just_clicked: bool) -> None:
        for button in (dpg.mvMouseButton_Left, dpg.mvMouseButton_Right, dpg.mvMouseButton_Middle):
            if dpg.is_mouse_button_clicked(button):
                self._button, self.pressed_at = button, self.at
                self.pressed = self.held
                # Presses arrive a frame apart, so slow frames can outlast Dear ImGui's time limit.
                is_second = just_clicked or dpg.is_mouse_button_double_clicked(button)
                self.double_clicked = self.held and is_second
