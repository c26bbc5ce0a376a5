"""Finds a project's own Python files, as opposed to Python's, bt-ai's and installed ones."""

from __future__ import annotations

import ast
import functools
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path


@functools.cache
def library_folders() -> tuple[Path, ...]:
    """The folders into which pip installs."""
    names = [sysconfig.get_path("purelib"), sysconfig.get_path("platlib"), *site.getsitepackages()]
    names.append(site.getusersitepackages())
    return tuple(dict.fromkeys(Path(name).resolve() for name in names))


@functools.cache
def python_folders() -> tuple[Path, ...]:
    """The folders of Python itself, which may hold the library folders."""
    return tuple(Path(sysconfig.get_path(n)).resolve() for n in ("stdlib", "platstdlib", "scripts"))


@functools.cache
def bt_ai_folders() -> tuple[Path, ...]:
    """The core's folder, and then the bundled packs', which lie apart in a checkout."""
    specs = map(importlib.util.find_spec, ("bt_ai", "bt_ai.behaviours"))
    return tuple(Path(spec.origin).resolve().parent for spec in specs if spec and spec.origin)


def is_within(path: Path, folders: Iterable[Path]) -> bool:
    return any(map(path.resolve().is_relative_to, folders))


def is_own(path: Path) -> bool:
    return not is_within(path, (*library_folders(), *python_folders(), *bt_ai_folders()))


def own_search_path() -> list[Path]:
    """The project's folders on `sys.path`, as from PYTHONPATH or an editable install."""
    folders = dict.fromkeys(Path(entry).absolute() for entry in sys.path)
    return [folder for folder in folders if folder.is_dir() and is_own(folder)]


def with_imports(files: Iterable[Path], folders: Sequence[Path]) -> list[Path]:
    """These files, and those in `folders` that an `import` anywhere in them leads to."""
    found = dict.fromkeys(files)
    unread = list(found)
    while unread:
        for file in _imported_by(unread.pop(), folders):
            if file not in found and is_own(file):
                found[file] = None
                unread.append(file)
    return list(found)


def syntax_of(file: Path) -> ast.Module | None:
    """A file's syntax tree. None if it cannot be read, or is not Python."""
    try:
        return _parsed(file.read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None


@functools.lru_cache(maxsize=256)
def _parsed(source: bytes) -> ast.Module:
    return ast.parse(source)


def _imported_by(file: Path, folders: Sequence[Path]) -> Iterator[Path]:
    for node in ast.walk(syntax_of(file) or ast.Pass()):
        if isinstance(node, ast.Import):
            names, roots = [alias.name for alias in node.names], folders
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names]
            roots = file.parents[node.level - 1 : node.level] if node.level else folders
        else:
            continue
        for name in names:
            parts = name.split(".")
            for place in (
                root.joinpath(*parts[: n + 1]) for root in roots for n in range(len(parts))
            ):
                yield from filter(Path.is_file, (place / "__init__.py", Path(f"{place}.py")))
