"""Reads what the window shows, as a picture."""

from __future__ import annotations

import sys
import time

import dearpygui.dearpygui as dpg
import numpy as np
from PIL import Image, ImageGrab

from bt_ai.errors import UsageError

_PATIENCE_SECONDS = 30


def window_picture() -> Image.Image:
    # Dear PyGui cannot read its frame buffer on macOS.
    picture = _from_screen() if sys.platform == "darwin" else _from_frame_buffer()
    return picture.convert("RGB")


def _from_screen() -> Image.Image:
    left, top = map(int, dpg.get_viewport_pos())
    right, bottom = left + dpg.get_viewport_client_width(), top + dpg.get_viewport_client_height()
    try:
        return ImageGrab.grab((left, top, right, bottom))
    except OSError as error:
        raise UsageError(f"the screen could not be read for a screenshot: {error}") from None


def _from_frame_buffer() -> Image.Image:
    """In memory, since Dear PyGui cannot write to a path that is not ASCII on Windows."""
    pictures: list[Image.Image] = []

    def take(sender: int, buffer: dpg.mvBuffer) -> None:
        shape = (buffer.get_height(), buffer.get_width(), 4)
        pixels = np.frombuffer(buffer, np.float32, int(np.prod(shape))).reshape(shape)
        pictures.append(Image.fromarray((pixels * 255).round().astype(np.uint8)))

    dpg.output_frame_buffer(callback=take)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not pictures:
        if time.monotonic() > deadline:
            raise UsageError("the window could not be read for a screenshot")
        dpg.render_dearpygui_frame()
        for callback, sender, buffer, _ in dpg.get_callback_queue() or ():
            if callback is take:
                take(sender, buffer)
    return pictures[0]
