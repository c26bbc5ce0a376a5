"""Located errors and warnings, gathered so that all of a file's faults are told at once."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from bt_ai import limits
from bt_ai.errors import Error
from bt_ai.plain import printable

_EXCERPT_WIDTH = 120


class Position(NamedTuple):
    """A file, with a line and a column counted from 1."""

    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file

    @property
    def brief(self) -> str:
        name = self.file.replace("\\", "/").rpartition("/")[2]
        return f"{name}:{self.line}" if self.line else name


class MissingLeaf(NamedTuple):
    """An unknown name in a file, which would load if a leaf had that name.

    It is used as a node, or called in an expression.
    """

    name: str
    in_expression: bool


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning about a file, with its place and its likely fix."""

    at: Position
    message: str
    fix: str = ""
    severity: Literal["error", "warning"] = "error"
    source_line: str = ""
    code: str = ""
    """For a warning, the word that silences it."""
    missing: MissingLeaf | None = None
    name: str = ""
    """For a warning that can be silenced for one name alone: that name."""

    def __str__(self) -> str:
        text = f"{self.at}: {self.severity}: {self.message}"
        text += f". {self.fix}" if self.fix else ""
        text += f" [{self.code}]" if self.code else ""
        if self.source_line.strip():
            start = max(0, self.at.column - _EXCERPT_WIDTH + 20)
            number = f"{self.at.line:>5}"
            text += f"\n{number} | {self.source_line[start : start + _EXCERPT_WIDTH]}"
            text += f"\n{' ' * len(number)} | {' ' * (self.at.column - 1 - start)}^"
        return printable(text)


class LoadError(Error):
    """A file cannot be loaded. Its text is what `bt-ai check` prints."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class Fault(Exception):
    """An error in a file, raised to give up on the value being read.

    `Report.recovering` notes it and goes on with the next.
    """

    def __init__(
        self, at: Position, message: str, fix: str = "", missing: MissingLeaf | None = None
    ) -> None:
        super().__init__(message)
        self.at, self.message, self.fix, self.missing = at, message, fix, missing


class Report:
    """The texts that one load has read, and what is wrong with them."""

    def __init__(self) -> None:
        self.sources: dict[str, str] = {}
        self.documents: dict[tuple[str, str], Any] = {}
        """By file and text, what has been read, since each variant asks for its base again."""
        self._lines: dict[str, list[str]] = {}
        self._found: dict[Diagnostic, None] = {}
        self.error_count = 0

    def line(self, at: Position) -> str:
        if at.file not in self._lines:
            self._lines[at.file] = self.sources.get(at.file, "").split("\n")
        lines = self._lines[at.file]
        return lines[at.line - 1] if 0 < at.line <= len(lines) else ""

    def error(
        self, at: Position, message: str, fix: str = "", missing: MissingLeaf | None = None
    ) -> None:
        self._found[Diagnostic(at, message, fix, "error", self.line(at), missing=missing)] = None
        self.error_count += 1
        if self.error_count >= limits.REPORTED_ERRORS:
            self.raise_errors()

    def abort(self, at: Position, message: str, fix: str = "") -> LoadError:
        """For a fault after which reading on would be slow or would only mislead."""
        self.error(at, message, fix)
        return LoadError(self.found("error"))

    def warn(
        self, at: Position, message: str, fix: str = "", code: str = "", name: str = ""
    ) -> None:
        self._found[Diagnostic(at, message, fix, "warning", self.line(at), code, name=name)] = None

    def recovering(self) -> _Recovering:
        """For `with`: a Fault inside it is noted as an error, and reading goes on after it."""
        return _Recovering(self)

    def found(self, severity: str) -> tuple[Diagnostic, ...]:
        return tuple(sorted((d for d in self._found if d.severity == severity), key=lambda d: d.at))

    def raise_errors(self) -> None:
        if self.error_count:
            raise LoadError(self.found("error")) from None


class _Recovering:
    """What `Report.recovering` gives. A class, since a generator would be a tenth of a load."""

    def __init__(self, report: Report) -> None:
        self._report = report

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, fault: BaseException | None, traceback: object) -> bool:
        if isinstance(fault, Fault):
            self._report.error(fault.at, fault.message, fault.fix, fault.missing)
        return isinstance(fault, Fault)


def closest(word: str, known: Iterable[str]) -> str | None:
    by_case = {name.casefold(): name for name in known}
    matches = difflib.get_close_matches(word.casefold()[:100], by_case, n=1, cutoff=0.7)
    return by_case[matches[0]] if matches else None


def suggest(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """The likely fix for an unknown word: the nearest known one, or else what there is."""
    names = list(dict.fromkeys(known))
    if match := closest(word, names):
        return f"Did you mean '{match}'?"
    if otherwise or not names:
        return otherwise
    return f"Use one of: {', '.join(names[:24])}{', ...' if len(names) > 24 else ''}."
