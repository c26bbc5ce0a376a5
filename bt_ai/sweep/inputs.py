"""The files that a run really read, so that a kept run is dropped once any of them changes.

Python tells an audit hook of every file that is opened. That finds a module however it is
imported, and a data file too.
"""

from __future__ import annotations

import hashlib
import os
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bt_ai.authoring.own_python import (
    bt_ai_folders,
    is_own,
    is_within,
    library_folders,
    python_folders,
)

Inputs = dict[str, str]
"""By name, the hash of each file's content: empty if it was looked for and was not there."""
_LIBRARY = "library:"
"""Starts the name of an installed file, which lies elsewhere on each machine."""
_OUR_LIBRARIES = ("numpy", "scipy", "numba", "llvmlite")
_NOT_FILES = (Path("/proc"), Path("/sys"), Path("/dev"))


class InputLog:
    """Notes the files that this process reads from now on. It cannot be turned off."""

    def __init__(self, folder: Path, mirror: str) -> None:
        """Names are from `folder`. `mirror` is where another machine's files are copied."""
        self.inputs: Inputs = {}
        self._folder, self._mirror = folder, mirror
        self._seen: set[Path] = set()
        self._thread = threading.local()
        bt_ai_folders(), library_folders(), python_folders()  # these import, so do it now
        sys.addaudithook(self._audit)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """What this thread reads meanwhile is not noted."""
        self._thread.is_busy = True
        try:
            yield
        finally:
            self._thread.is_busy = False

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "import":  # only an extension module has its file here
            name, is_written = arguments[1], False
        elif event == "open":
            name, is_written = arguments[0], bool(arguments[2] & (os.O_WRONLY | os.O_TRUNC))
        elif event == "sqlite3.connect":
            name, is_written = arguments[0], False
        else:
            return
        if isinstance(name, str | bytes | os.PathLike) and not vars(self._thread).get("is_busy"):
            with self.paused():
                self._note(Path(os.fsdecode(name)).absolute(), is_written)

    def _note(self, path: Path, is_written: bool) -> None:
        is_bytecode = path.suffix == ".pyc" and path.parent.name == "__pycache__"
        if is_bytecode:
            path = path.parent.with_name(f"{path.name.partition('.')[0]}.py")
        if path not in self._seen:
            self._seen.add(path)
            if not is_written and (name := self._name_of(path)):
                self.inputs[name] = hash_of(path)
        if is_bytecode and is_own(path):
            # Python then compiles the source. Its cache misses an edit within the same second.
            raise OSError("the cached bytecode is not used")

    def _name_of(self, path: Path) -> str:
        """The name under which a file is noted. Empty if it is no input of the user's."""
        is_about_packages = any(part.endswith((".dist-info", ".egg-info")) for part in path.parts)
        if is_about_packages or "__pycache__" in path.parts or is_within(path, bt_ai_folders()):
            return ""
        for library in library_folders():
            if is_within(path, [library]):
                inside = path.resolve().relative_to(library)
                is_ours = not inside.parts or inside.parts[0].split(".")[0] in _OUR_LIBRARIES
                return "" if is_ours else _LIBRARY + inside.as_posix()
        if is_within(path, python_folders()) or any(map(path.is_relative_to, _NOT_FILES)):
            return ""
        if path.is_relative_to(self._folder):
            return path.relative_to(self._folder).as_posix()
        return str(path).removeprefix(self._mirror)


def hash_of(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return ""


def changed_input(inputs: Mapping[str, set[str]]) -> str | None:
    """The first file that is no longer as every kept run found it, if there is one."""
    for name, hashes in inputs.items():
        inside = name.removeprefix(_LIBRARY)
        places = (
            [folder / inside for folder in library_folders()] if inside != name else [Path(name)]
        )
        if hashes != {next(filter(None, map(hash_of, places)), "")}:
            return inside
    return None
