"""The text of a level's files. It is kept with the scenario's, so it is watched and travels."""

from __future__ import annotations

from pathlib import Path

from bt_ai import instruments, limits
from bt_ai.language.diagnostics import Fault, Position, Report
from bt_ai.language.yaml.text import encoding_of


class LevelFiles:
    """Reads the files of one level: a map, and the tilesets and templates that it names."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._bytes_left = limits.LEVEL_BYTES

    def read(self, path: Path, what: str, named_at: Position) -> str:
        try:
            if path.exists() and not path.is_file():  # a pipe could block for ever
                raise ValueError("it is not a file")
            with path.open("rb") as file:
                data = file.read(self._bytes_left + 1)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or str(error)
            fix = "Check the path, which starts from the folder of the file that names it."
            raise Fault(named_at, f"cannot read {what} {path}: {reason}", fix) from None
        self._bytes_left -= len(data)
        if self._bytes_left < 0:
            message = f"{path.name} takes the level past {limits.LEVEL_BYTES:,} bytes"
            raise Fault(named_at, message, "Make it smaller, or have Tiled compress its layers.")
        try:
            text = data.decode(encoding_of(data))
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text:
            fix = "Name a plan in UTF-8, a Tiled map or a Moving AI map."
            raise Fault(named_at, f"{path} is not text", fix)
        text = (instruments.current.get().unsaved or {}).get(path.resolve(), text)
        text = text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
        self._report.sources[str(path)] = text
        return text
