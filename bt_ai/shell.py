"""Commands that we print for the user to copy, quoted for this system's shell."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable


def command_line(words: Iterable[str], *, windows: bool = os.name == "nt") -> str:
    return " ".join(map(_for_windows, words)) if windows else shlex.join(words)


def _for_windows(word: str) -> str:
    """`subprocess.list2cmdline` would leave `a>b` and `1,2` bare, for the shell to act on."""
    if re.fullmatch(r"[\w.:/\\=+-]+", word):
        return word
    # Backslashes are literal unless a quote follows, as the closing one does.
    escaped = re.sub(r'(\\*)("|\Z)', lambda found: found[1] * 2 + found[2] * 2, word)
    return f'"{escaped}"'
