"""Finds the user's own line in one of Python's tracebacks."""

from __future__ import annotations

import functools
import re
from pathlib import Path

from bt_ai.authoring.own_python import is_own

_FRAME = re.compile(r'^  File "(.+)", line (\d+), in (.+)(?:\n    (.*))?', re.MULTILINE)


@functools.lru_cache(4)
def users_line(traceback: str) -> str:
    """The innermost line that is in no library, with its file; or nothing."""
    for file, line, function, code in reversed(_FRAME.findall(traceback)):
        if is_own(Path(file)):
            return f"Raised at {Path(file).name}:{line}, in {function}: {code}".rstrip(": ")
    return ""
