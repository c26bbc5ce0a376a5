"""Runs `bt-ai debug` unchanged, and on request tells what its window shows. See window.py."""

import json
import os
import select
import sys

import dearpygui.dearpygui as dpg

from bt_ai.cli.main import main
from bt_ai.debugger.widgets import theme
from bt_ai.debugger.window import Window

LABELLED = ("mvButton", "mvSelectable")
VALUED = ("mvText", "mvInputText")
SLIDERS = ("mvSliderInt", "mvSliderDouble")


def words_under(item, pane, window):
    """Each piece of text that is shown: (text, kind, box, its pane's box, whether it is grey)."""
    info, config = dpg.get_item_info(item), dpg.get_item_configuration(item)
    kind = info["type"].rpartition("::")[2]
    if (
        not config["show"]
        or kind in ("mvTooltip", "mvPlot")
        or info["theme"] == window.style.invisible
    ):
        return
    if kind == "mvDrawText":
        size = config["size"]
        x, y = (corner + offset for corner, offset in zip(pane, config["pos"], strict=False))
        width = theme.width(config["text"], size, mono=bool(info["font"]))
        yield config["text"], "drawn", (x, y, width, size), pane, False
    elif kind in (*LABELLED, *VALUED, *SLIDERS) and dpg.is_item_visible(item):
        box = (*dpg.get_item_rect_min(item), *dpg.get_item_rect_size(item))
        text = (
            config["label"] if kind in LABELLED else dpg.get_value(item) or config.get("hint", "")
        )
        is_grey = info["theme"] == window.style.buttons["grey"]
        yield "slider" if kind in SLIDERS else text, kind, box, pane, is_grey
    elif kind == "mvDrawlist":
        pane = (*dpg.get_item_rect_min(item), *dpg.get_item_rect_size(item))
    elif kind in ("mvChildWindow", "mvWindowAppItem"):
        x, y = dpg.get_item_pos(item)
        pane = (pane[0] + x, pane[1] + y, *dpg.get_item_rect_size(item))
        if kind == "mvChildWindow" and dpg.get_y_scroll_max(item) > 0:
            pane = (pane[0], -1e6, pane[2], 2e6)  # what scrolls out of sight is not cut off
    for slot in info["children"].values():
        for child in slot:
            yield from words_under(child, pane, window)


def report(window):
    frame, world, entities = window.state.frame, window.panes.world, {}
    if world and len(frame.columns["id"]) <= 500:
        corner = world._canvas.box
        for id, place in zip(*(frame.columns[n].tolist() for n in ("id", "position")), strict=True):
            x, y = world._camera.to_view(place)
            entities[frame.label(id)] = {"position": place, "at": (corner.x + x, corner.y + y)}
    camera = None
    if world:
        x, y = world._camera.origin
        camera = (world._canvas.box.x + x, world._canvas.box.y + y, world._camera.zoom)
    top = window.dialogs._window if window.dialogs.is_open else window._root
    return {
        "words": list(words_under(top, (0, 0, 0, 0), window)),
        "entities": entities,
        "camera": camera,
        "origin": dpg.get_viewport_pos(),
        "mouse": dpg.get_mouse_pos(local=False),
        "is_typing": window.style.is_typing,
        "tick": window.state.status.tick,
        "selected": window.state.label,
        "items": len(dpg.get_all_items()),
    }


def serve(answers):
    draw, countdown = Window.frame, [0]

    def frame(window):
        draw(window)
        if countdown[0]:
            countdown[0] -= 1
            if not countdown[0]:
                print(json.dumps(report(window)), file=answers, flush=True)
        elif select.select([0], [], [], 0)[0]:
            # A request is the number of frames to draw first; the end of input closes the window.
            request = os.read(0, 1)
            countdown[0] = int(request or 0)
            if not request:
                dpg.stop_dearpygui()

    Window.frame = frame


if __name__ == "__main__":
    serve(os.fdopen(int(sys.argv.pop(1)), "w", encoding="utf-8"))
    main()
