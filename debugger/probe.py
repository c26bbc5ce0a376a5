"""Checks whether a window can open on this machine.

Dear PyGui aborts the process if not, so a child tries first.
"""

from __future__ import annotations

import importlib.util
import os
import subprocess
import sys

_TRIAL = """
import dearpygui.dearpygui as dpg
print("imported", flush=True)
dpg.create_context()
dpg.create_viewport(title="bt-ai", width=250, height=250, decorated=False)
dpg.setup_dearpygui()
dpg.show_viewport()
dpg.render_dearpygui_frame()
"""


def obstacle() -> str | None:
    """Why no window can open, or None if one can."""
    if importlib.util.find_spec("dearpygui") is None:
        return "Dear PyGui is not installed (it has no build for some machines)"
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        return "there is no display (DISPLAY is not set)"
    try:
        # -P keeps the user's own files, in the working folder, from standing in for modules.
        trial = subprocess.run(
            [sys.executable, "-P", "-c", _TRIAL],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            stdin=subprocess.DEVNULL,
            timeout=60,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return "the display does not answer"
    if trial.returncode == 0:
        return None
    said = trial.stderr.strip().splitlines() or [f"exit code {trial.returncode}"]
    if "imported" not in trial.stdout:
        return f"Dear PyGui cannot be loaded ({said[-1]})"
    return f"the display cannot be reached, or has no OpenGL ({said[0]})"
