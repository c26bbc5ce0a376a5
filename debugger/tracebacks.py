"""Finds the user's own line in one of Python's tracebacks."""

from __future__ import annotations

import functools
import re
import sysconfig
from pathlib import Path

import bt_ai

_FRAME = re.compile(r'^  File "(.+)", line (\d+), in (.+)(?:\n    (.*))?', re.MULTILINE)
_LIBRARIES = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib")), *bt_ai.__path__)


@functools.lru_cache(4)
def users_line(traceback: str) -> str:
    """The innermost line that is in no library, with its file; or nothing."""
    for file, line, function, code in reversed(_FRAME.findall(traceback)):
        if not any(Path(file).is_relative_to(library) for library in _LIBRARIES):
            return f"Raised at {Path(file).name}:{line}, in {function}: {code}".rstrip(": ")
    return ""
