"""Reads the system's clipboard. Dear PyGui's own way aborts the process if it holds no text."""

from __future__ import annotations

import ctypes
import subprocess
import sys

import dearpygui.dearpygui as dpg
from dearpygui import _dearpygui

_UNICODE_TEXT = 13
"""Windows' number for that format."""


def clipboard_text() -> str:
    """The clipboard's text with plain line ends, or nothing."""
    if sys.platform == "win32":
        has_text = ctypes.windll.user32.IsClipboardFormatAvailable(_UNICODE_TEXT)
        text = dpg.get_clipboard_text() if has_text else ""
    elif sys.platform == "darwin":
        has_text = subprocess.run(["pbpaste"], capture_output=True, check=False).stdout
        text = dpg.get_clipboard_text() if has_text else ""
    else:
        read = ctypes.CDLL(_dearpygui.__file__).glfwGetClipboardString
        read.argtypes, read.restype = [ctypes.c_void_p], ctypes.c_char_p
        text = (read(None) or b"").decode(errors="replace")
    return str(text).replace("\r\n", "\n")
