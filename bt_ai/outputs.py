"""Writing a command's output without replacing a file of another sort, such as one of its inputs.

A file's sort is told by how its content starts, since its name proves nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from bt_ai.errors import UsageError
from bt_ai.files import replacing

_HEAD_BYTES = 1 << 20


class FileSort(NamedTuple):
    """A sort of file that bt-ai writes, and a pattern that the start of every such file matches."""

    noun: str
    start: bytes


GIF = FileSort("a GIF", rb"GIF8[79]a")
PNG = FileSort("a PNG", rb"\x89PNG\r\n")
RECORDING = FileSort("a recording", rb"(?s)SQLite format 3\0.{52}btai")
LCOV = FileSort("an LCOV report", rb"(TN:.*\n)?SF:")
SWEEP_CSV = FileSort("a sweep's CSV", rb'[^\n]*\bseed"?[,;]"?ticks"?[,;]"?over\b')
SCHEMA = FileSort("a bt-ai schema", rb'\s*\{\s*"\$schema":\s*"[^"]*",\s*"title":\s*"bt-ai"')
SNAPSHOT = FileSort("a snapshot", rb'\s*\{\s*"format":\s*"bt-ai ')
HUNT_TEST = FileSort("a test that hunt wrote", rb"# Written by bt-ai hunt\.")
DIAGRAM = FileSort(
    "a diagram of a tree",
    b"|".join(
        [
            rb"digraph \{\s+graph \[rankdir=LR, ordering=out",
            rb"flowchart LR\s+t0\[",
            rb"(<\?xml[^>]*>\s*)?<svg ",
            ".*\n(└─|├─|`-|\\|-) ".encode(),
        ]
    ),
)


def check_output(path: Path, sort: FileSort) -> None:
    """Raises UsageError if `path` is a file that holds something other than this sort."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).removeprefix(b"\xef\xbb\xbf")
    if head.strip() and not re.match(sort.start, head):
        fix = "Choose another name, or delete it first."
        raise UsageError(f"{path} is not {sort.noun}, and would be overwritten. {fix}")


@contextmanager
def writing(path: Path, sort: FileSort) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole, if that is of the same sort."""
    check_output(path, sort)
    with replacing(path) as file:
        yield file
        check_output(path, sort)  # a long run leaves time for something else to be put there
