"""The fonts and widget themes of one window, at one scale."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import dearpygui.dearpygui as dpg

from . import theme
from .theme import Colour

_COLOURS = {
    theme.CLEAR: "BorderShadow ScrollbarBg TableRowBg",
    theme.PANE: "ChildBg WindowBg TableHeaderBg",
    (22, 28, 42, 255): "PopupBg TableRowBgAlt",
    theme.RAISED: "Button FrameBg Header TitleBg TitleBgActive",
    theme.HOVERED: "ButtonHovered FrameBgHovered FrameBgActive HeaderHovered ScrollbarGrab",
    theme.WIRE: "ButtonActive HeaderActive ScrollbarGrabHovered ScrollbarGrabActive",
    theme.EDGE: "Border Separator TableBorderLight TableBorderStrong",
    theme.TEXT: "Text",
    theme.FAINT: "TextDisabled",
    theme.ACCENT: "CheckMark",
    theme.faded(theme.ACCENT, 0.45): "SliderGrab SliderGrabActive TextSelectedBg",
    (0, 0, 0, 150): "ModalWindowDimBg",
}
_SIZES = {
    "WindowPadding": (10, 8),
    "FramePadding": (8, 4),
    "ItemSpacing": (5, 5),
    "CellPadding": (5, 2),
    "FrameRounding": (4,),
    "GrabRounding": (3,),
    "ChildRounding": (6,),
    "WindowRounding": (6,),
    "PopupRounding": (6,),
    "ScrollbarSize": (10,),
}


def _theme(colours: dict[Colour, str], sizes: dict[str, Any]) -> int:
    made: int = dpg.add_theme()
    for enabled in (True, False):
        part = dpg.add_theme_component(dpg.mvAll, parent=made, enabled_state=enabled)
        for colour, names in colours.items():
            for name in names.split():
                dpg.add_theme_color(getattr(dpg, f"mvThemeCol_{name}"), colour, parent=part)
        for name, size in sizes.items():
            dpg.add_theme_style(getattr(dpg, f"mvStyleVar_{name}"), *size, parent=part)
    return made


def _tinted_button(colour: Colour, **sizes: Any) -> int:
    colours = {
        colour: "Text",
        theme.tinted(colour, 0.16): "Button",
        theme.tinted(colour, 0.32): "ButtonHovered ButtonActive",
    }
    return _theme(colours, sizes)


class Style:
    """The fonts and themes that the widgets share."""

    def __init__(self) -> None:
        fonts = dpg.add_font_registry()
        dpg.bind_font(dpg.add_font(str(theme.SANS), theme.BODY, parent=fonts))
        self.mono: int = dpg.add_font(str(theme.MONO), theme.SMALL, parent=fonts)
        self.scale = 1.0
        self.text_boxes: set[int] = set()
        """While one is active, keys are text and not shortcuts."""
        flat = {"WindowPadding": (0, 0), "WindowBorderSize": (0,), "WindowRounding": (0,)}
        self.root = _theme({theme.CLEAR: "WindowBg"}, flat)
        self.unfilled = _theme({theme.CLEAR: "ChildBg"}, {})
        self.buttons = {
            "plain": _theme({}, {}),
            "on": _tinted_button(theme.ACCENT),
            "warm": _tinted_button(theme.AMBER),
            "alarm": _tinted_button(theme.RED),
            "quiet": _theme({theme.CLEAR: "Button", theme.DIM: "Text"}, {}),
            "grey": _theme(
                {theme.WIRE: "Text", (22, 28, 40, 255): "Button ButtonHovered ButtonActive"}, {}
            ),
        }
        for outcome, word in theme.OUTCOME_WORDS.items():
            sizes = {"ButtonTextAlign": (0, 0.5), "FramePadding": (6, 2)}
            self.buttons[word] = _tinted_button(theme.OUTCOME_COLOURS[outcome], **sizes)
        self.inline = _theme({theme.HOVERED: "FrameBg"}, {"FramePadding": (0, 1)})
        self.slim = _theme({}, {"FramePadding": (0, 0)})
        self.invisible = _theme({}, {"Alpha": (0.004,)})  # with 0, Dear ImGui skips the widget
        self.has_text_editor_keys = False
        self.later: list[Callable[[], object]] = []
        """What widgets have asked for while they were drawn, for the window to do next."""
        self.padded = self._whole = 0
        self._of_panes: list[int] = []

    def own(self, item: int) -> int:
        """Notes a pane's theme or texture, which Dear PyGui does not delete with the pane."""
        self._of_panes.append(item)
        return item

    def release(self) -> None:
        """Call it once the panes have been deleted."""
        self.has_text_editor_keys = False
        while self._of_panes:
            dpg.delete_item(self._of_panes.pop())

    def rescale(self, scale: float) -> None:
        self.scale = scale
        sizes = {name: [self.px(part) for part in size] for name, size in _SIZES.items()}
        self._of_panes += filter(None, (self._whole, self.padded))
        self._whole = _theme(_COLOURS, sizes)
        dpg.bind_theme(self._whole)
        dpg.set_global_font_scale(self.px(theme.BODY) / theme.BODY)
        self.padded = _theme({}, {"WindowPadding": sizes["WindowPadding"]})

    def px(self, length: float) -> int:
        return round(length * self.scale)

    @property
    def is_typing(self) -> bool:
        self.text_boxes = set(filter(dpg.does_item_exist, self.text_boxes))
        return self.has_text_editor_keys or any(map(dpg.is_item_active, self.text_boxes))
