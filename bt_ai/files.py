"""Users' files: naming them, writing one so that it is never half written, and noticing a save."""

from __future__ import annotations

import itertools
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

YAML_SUFFIXES = (".yaml", ".yml")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole. An OSError names `path`."""
    target = path.resolve()
    if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
        with target.open("wb") as file:
            yield file
        return
    draft = target.with_name(f".{target.name[:100]}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        if draft.exists():
            draft.unlink()


def file_stamps(names: Iterable[str]) -> dict[str, tuple[int, int] | None]:
    """For each file, something that changes when it is saved; None if it is not there."""
    stamps: dict[str, tuple[int, int] | None] = {}
    for name in names:
        try:
            status = Path(name).stat()
            stamps[name] = (status.st_mtime_ns, status.st_size)
        except (OSError, ValueError):
            stamps[name] = None
    return stamps


def free_path(wanted: Path) -> Path:
    """The path itself, or if that exists the first of `NAME_2`, `NAME_3`... that does not."""
    numbered = (wanted.with_stem(f"{wanted.stem}_{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([wanted], numbered) if not path.exists())


def os_error_text(error: OSError) -> str:
    """The file and the reason, without Python's error number."""
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror or error}"


def shown(file: str | Path, start: Path | None = None) -> str:
    """A path from `start` or the working folder, if it lies below that."""
    path, start = Path(file), (start or Path.cwd()).resolve()
    return path.relative_to(start).as_posix() if path.is_relative_to(start) else str(path)
