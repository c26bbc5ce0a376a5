"""Commands as plain data that survives JSON, for sending to another process."""

from __future__ import annotations

import dataclasses
import types
import typing
from typing import Any

from bt_ai.frames.packing import reading
from bt_ai.plain import from_plain, to_plain
from bt_ai.session import commands
from bt_ai.session.commands import Command

_ON_THE_WIRE = {"archetype": "cast"}
"""The fields that version 1 of the link knows by another name."""


def command_to_plain(command: Command | commands.Breakpoint | commands.Watch) -> dict[str, Any]:
    plain: dict[str, Any] = {"command": type(command).__name__}
    for field in dataclasses.fields(command):
        value = getattr(command, field.name)
        is_part = isinstance(value, commands.Breakpoint | commands.Watch)
        name = _ON_THE_WIRE.get(field.name, field.name)
        plain[name] = command_to_plain(value) if is_part else to_plain(value, exact=False)
    return plain


def command_from_plain(plain: Any) -> Command:
    """Raises FormatError. A game must still choose which commands it obeys: some write files."""
    with reading("a command"):
        kind = vars(commands)[plain["command"]]
        if not issubclass(kind, Command) or kind in (Command, commands.Edit, commands.Transport):
            raise TypeError("it is no command")
        command: Command = _read(kind, plain)
        return command


def _read(kind: Any, plain: Any) -> Any:
    origin, options = typing.get_origin(kind), typing.get_args(kind)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = typing.get_type_hints(kind)
        keys = {f.name: _ON_THE_WIRE.get(f.name, f.name) for f in dataclasses.fields(kind)}
        return kind(
            **{name: _read(hints[name], plain[k]) for name, k in keys.items() if k in plain}
        )
    if origin in (types.UnionType, typing.Union):
        return None if plain is None else _read(options[0], plain)
    value = from_plain(plain)
    if origin is tuple:
        return tuple(float(part) for part, _ in zip(value, options, strict=True))
    if kind is float and type(value) is int:
        return float(value)
    fits = kind is Any or (value in options if origin is typing.Literal else type(value) is kind)
    if fits and (kind is not int or abs(value) < 2**53):
        return value
    raise TypeError(f"{str(value)[:40]!r} does not belong there")
