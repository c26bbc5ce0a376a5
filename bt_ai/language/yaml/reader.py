"""Parses YAML text into values that know their file, line and column.

Built on PyYAML's event stream rather than its loaders, whose treatment of scalars, merges and
duplicate keys is surprising and differs between releases.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from bt_ai import instruments, limits
from bt_ai.language.diagnostics import Fault, LoadError, Position, Report
from bt_ai.language.yaml import hints
from bt_ai.language.yaml.events import events
from bt_ai.language.yaml.text import encoding_of, tidy
from bt_ai.language.yaml.values import Scalar, Value, YamlList, YamlMap, as_items, is_empty

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_SMART_QUOTED = re.compile("[“„]([^“”]*)[”“]|‘([^‘’]*)’")


def read_file(path: Path, report: Report, named_at: Position | None = None) -> Value:
    at = named_at or Position(str(path))
    if (unsaved := instruments.current.get().unsaved) and path.resolve() in unsaved:
        return read_text(unsaved[path.resolve()], str(path), report)
    try:
        if named_at and path.exists() and not path.is_file():  # a pipe could block for ever
            raise ValueError("it is not a file")
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise report.abort(at, f"cannot read {path}: {reason}", "Check the path.") from None
    if len(data) > limits.FILE_BYTES:
        raise _too_large(at, report)
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        at = Position(str(path), data.count(b"\n", 0, error.start) + 1)
        raise report.abort(at, "this is not text", "Save the file as UTF-8.") from None
    if (key := (str(path), text)) not in report.documents:
        report.documents[key] = read_text(text, str(path), report)
    document: Value = report.documents[key]
    rewrite = instruments.current.get().rewrite
    return rewrite(path, document) if rewrite else document


def read_text(text: str, file: str, report: Report) -> Value:
    """Raises LoadError if the text is not sound YAML, since nothing after that can be trusted."""
    if len(text) > limits.FILE_BYTES:
        raise _too_large(Position(file), report)
    text = report.sources[file] = tidy(text)
    if odd := _FORBIDDEN.search(text):
        before = text[: odd.start()]
        at = Position(file, before.count("\n") + 1, len(before) - before.rfind("\n"))
        raise report.abort(at, f"a control character (U+{ord(odd[0]):04X})", "Delete it.")
    errors_before = report.error_count
    builder = _Builder(file, report)
    try:
        for event in events(text):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        raise report.abort(*hints.explain_syntax_error(error, file, report)) from None
    except (yaml.YAMLError, ValueError) as error:
        raise report.abort(Position(file), f"this is not YAML: {error}") from None
    if report.error_count > errors_before:
        report.raise_errors()
    return builder.document or Scalar(Position(file), "")


def _too_large(at: Position, report: Report) -> LoadError:
    message = f"the file is larger than {limits.FILE_BYTES:,} bytes"
    return report.abort(at, message, "Move subtrees into files of their own.")


@dataclass
class _Open:
    """A list or a mapping whose end has not yet been read."""

    at: Position
    is_mapping: bool
    in_braces: bool
    anchor: str | None
    values_before: int
    items: list[Value] = field(default_factory=list)
    depth: int = 0


class _Builder:
    """Makes values from PyYAML's events, and holds them to the limits."""

    def __init__(self, file: str, report: Report) -> None:
        self.file, self.report = file, report
        self.document: Value | None = None
        self._open: list[_Open] = []
        self._anchors: dict[str, tuple[Value, int, int]] = {}
        self._count = 0

    def take(self, event: Any) -> None:
        at = Position(self.file, event.start_mark.line + 1, event.start_mark.column + 1)
        if getattr(event, "tag", None):
            raise self.report.abort(*hints.explain_tag(at, self.report))
        if isinstance(event, yaml.ScalarEvent):
            self._count += 1
            self._add(self._scalar(event, at), event.anchor, 1, 0)
        elif isinstance(event, yaml.CollectionStartEvent):
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            self._open.append(
                _Open(at, is_mapping, bool(event.flow_style), event.anchor, self._count)
            )
            self._count += 1
            self._check_limits(at, 0)
        elif isinstance(event, yaml.CollectionEndEvent):
            done = self._open.pop()
            value: Value = (
                self._pairs(done) if done.is_mapping else YamlList(done.at, tuple(done.items))
            )
            self._add(value, done.anchor, self._count - done.values_before, done.depth + 1)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                fix = f"Define it above with &{event.anchor}, or put the value in quotes."
                raise self.report.abort(at, f"*{event.anchor} names no finished anchor", fix)
            value, size, depth = self._anchors[str(event.anchor)]
            self._count += size
            self._check_limits(at, depth)
            self._add(value, None, size, depth)

    def _check_limits(self, at: Position, depth: int) -> None:
        if len(self._open) + depth > limits.YAML_DEPTH:
            message = f"nested more than {limits.YAML_DEPTH} deep"
            raise self.report.abort(at, message, "Flatten it.")
        if self._count > limits.YAML_VALUES:
            message = f"more than {limits.YAML_VALUES:,} values once aliases are expanded"
            raise self.report.abort(at, message, "Use fewer aliases.")

    def _scalar(self, event: Any, at: Position) -> Scalar:
        if event.style in ("'", '"'):
            return Scalar(at._replace(column=at.column + 1), event.value, quoted=True)
        if smart := _SMART_QUOTED.fullmatch(event.value):
            return Scalar(at._replace(column=at.column + 1), smart[1] or smart[2] or "", True)
        scalar = Scalar(at, event.value, quoted=bool(event.style))
        if event.end_mark.line >= at.line:
            last = event.end_mark.line + (event.end_mark.column > 0)
            stray = None if event.style else hints.stray_item(at, last, self.report)
            scalar = Scalar(at, event.value, bool(event.style), last, stray)
        in_braces = bool(self._open) and self._open[-1].in_braces
        try:
            hints.check_scalar(scalar, event.end_mark.line + 1, in_braces, self.report)
        except Fault as fault:
            raise self.report.abort(fault.at, fault.message, fault.fix) from None
        return scalar

    def _add(self, value: Value, anchor: str | None, size: int, depth: int) -> None:
        if anchor:
            self._anchors[anchor] = (value, size, depth)
        if self._open:
            self._open[-1].items.append(value)
            self._open[-1].depth = max(self._open[-1].depth, depth)
        elif self.document is None:
            self.document = None if is_empty(value) else value
        elif not is_empty(value):
            fix = "Remove the '---' above, or move this to a file of its own."
            self.report.error(value.at, "a second document", fix)

    def _pairs(self, done: _Open) -> YamlMap:
        own: dict[str, tuple[Scalar, Value]] = {}
        merged: dict[str, tuple[Scalar, Value]] = {}
        for key, value in zip(done.items[::2], done.items[1::2], strict=True):
            with self.report.recovering():
                if not isinstance(key, Scalar):
                    raise Fault(key.at, "a key must be a word", "If this is text, quote it.")
                if done.in_braces and isinstance(value, Scalar) and not value.text:
                    hints.check_lone_key(key)
                if key.text == "<<" and not key.quoted:
                    merged = self._merge(value) | merged
                elif key.text in own:
                    first = own[key.text][0].at.line
                    fix = f"It is already on line {first}: remove one, or start a new '- ' item."
                    raise Fault(key.at, f"'{key.text}' is given twice", fix)
                else:
                    own[key.text] = (key, value)
        return YamlMap(done.at, tuple((merged | own).values()))

    def _merge(self, value: Value) -> dict[str, tuple[Scalar, Value]]:
        """The first source to give a key wins, as the YAML merge rule says."""
        merged: dict[str, tuple[Scalar, Value]] = {}
        for source in as_items(value):
            if not isinstance(source, YamlMap):
                raise Fault(value.at, "<< merges only mappings", "Write '<<: *anchor'.")
            for key, item in source:
                merged.setdefault(key.text, (key, item))
        return merged
