"""A user's file on disk, written again in its own encoding and never over a newer edit."""

from __future__ import annotations

import difflib
import re
import stat
from collections import Counter
from pathlib import Path

from bt_ai.authoring.editing.syntax import EditRefused
from bt_ai.files import replacing
from bt_ai.language.yaml.text import encoding_of

_MARKED = {
    "utf-8-sig": ("utf-8",),
    "utf-16": ("utf-16-le", "utf-16-be"),
    "utf-32": ("utf-32-le", "utf-32-be"),
}
_LINE_END = re.compile(r"\r\n|\r|\n")


class SourceFile:
    """The bytes that a file had when it was read, and its `text` with plain line ends."""

    def __init__(self, name: str) -> None:
        self.path = Path(name)
        if not self.path.is_file():
            raise EditRefused(f"{name} is not a file on disk")
        try:
            self.data = self.path.read_bytes()
        except OSError as error:
            raise EditRefused(f"cannot read {name}: {error.strerror}") from None
        encoding = encoding_of(self.data)
        marked = (e for e in _MARKED.get(encoding, ()) if self.data.startswith("\ufeff".encode(e)))
        self._encoding = next(marked, encoding)
        self._mark = "\ufeff" if encoding in _MARKED else ""
        written = self.data.decode(self._encoding, "replace").removeprefix(self._mark)
        self._ends: list[str] = _LINE_END.findall(written)
        self.text = _LINE_END.sub("\n", written)

    def encoded(self, text: str) -> bytes:
        """A new text in the file's encoding. Unchanged lines keep their line ends."""
        new, counts = text.split("\n"), Counter(self._ends)
        ends = [counts.most_common(1)[0][0] if counts else "\n"] * (len(new) - 1)
        if len(counts) > 1:
            matcher = difflib.SequenceMatcher(None, self.text.split("\n")[:-1], new[:-1], False)
            for before, after, size in matcher.get_matching_blocks():
                ends[after : after + size] = self._ends[before : before + size]
        written = "".join(line + end for line, end in zip(new, [*ends, ""], strict=True))
        try:
            return (self._mark + written).encode(self._encoding)
        except UnicodeEncodeError as error:
            odd = error.object[error.start]
            raise EditRefused(f"{self.path} is in {self._encoding}, which has no '{odd}'") from None

    def write(self, data: bytes) -> None:
        if not self.path.stat().st_mode & stat.S_IWUSR:  # replacing it would succeed all the same
            raise EditRefused(f"{self.path} is read-only")
        with replacing(self.path) as file:
            file.write(data)
            if self.path.read_bytes() != self.data:
                raise newer_edit(self.path)


def newer_edit(path: Path) -> EditRefused:
    return EditRefused(
        f"{path} has been edited since it was loaded, so nothing was saved. Reload first."
    )
