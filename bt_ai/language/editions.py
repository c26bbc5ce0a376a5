"""The bundled files as earlier releases had them, with which old snapshots go on.

When a release changes a game, its folder as release N had it is kept as `_N/GAME`.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

KNOWN = ("0.1", "0.2")
"""Oldest first. The last is today's files."""
FIRST, TODAY = KNOWN[0], KNOWN[-1]

_being_read = ContextVar("edition", default=TODAY)


@contextmanager
def reading(edition: str) -> Iterator[None]:
    """Whatever is loaded in this block gets that edition of each bundled file that it names."""
    token = _being_read.set(edition)
    try:
        yield
    finally:
        _being_read.reset(token)


def substitute(file: Path) -> Path:
    """The file, or its copy in the edition that is being read."""
    edition = _being_read.get()
    return file if edition == TODAY else _copy_of(file, edition) or file


def edition_of(files: Iterable[str]) -> str | None:
    """The edition of these loaded files. None if none of them has editions."""
    return min(filter(None, map(_edition_of, files)), key=KNOWN.index, default=None)


@functools.lru_cache(maxsize=1024)
def _edition_of(file: str) -> str | None:
    path = Path(file).absolute()
    for edition in KNOWN[:-1]:
        if path.parent.parent.name == f"_{edition}":
            return edition
    return TODAY if _copy_of(path, FIRST) else None


def _copy_of(file: Path, edition: str) -> Path | None:
    """A game that the next release left alone is found among a later edition's copies."""
    game = Path(os.path.normpath(file.absolute())).parent
    later = KNOWN[KNOWN.index(edition) : -1]
    copies = (game.parent / f"_{each}" / game.name / file.name for each in later)
    return next(filter(os.path.isfile, copies), None)
