"""Giving running brains an edited tree: all of them, or none."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from bt_ai.errors import TickError, raise_first
from bt_ai.files import file_stamps
from bt_ai.language.diagnostics import LoadError
from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.state import Swap, prepared

if TYPE_CHECKING:
    from bt_ai.runtime.brain import Brain, Tree


def move(moves: Sequence[tuple[Brain, Tree]]) -> None:
    """Raises TickError: with nothing changed for a constructor's error, and else at the end."""
    swaps = prepared(brain._prepare_reload(tree._program) for brain, tree in moves)
    for brain, tree in moves:
        brain._tree._brains.pop(brain, None)
        brain._tree, tree._brains[brain] = tree, None
    raise_first(_finish(swaps))


def refresh(trees: Sequence[Tree]) -> bool:
    """If a file has changed, reads again the trees that are behind their files."""
    stamps = [file_stamps(tree._stamps) for tree in trees]
    changed = [
        (tree, now)
        for tree, now in zip(trees, stamps, strict=True)
        if now != tree._stamps and tree._read is not None
    ]
    # An editor may have emptied a file, and be about to write it.
    if not changed or any(
        stamp and not stamp[1] and stamp != tree._stamps[name]
        for tree, now in changed
        for name, stamp in now.items()
    ):
        return False
    for tree, now in changed:
        tree._stamps, tree._is_behind = now, True
    programs = {tree: _read(tree) for tree in trees if tree._is_behind}
    if None in programs.values():
        return False
    moves = [(b, new) for tree, new in programs.items() if new for b in list(tree._brains)]
    try:
        swaps = prepared(brain._prepare_reload(program) for brain, program in moves)
    except TickError as error:
        _report(list(programs), [error])
        return False
    for tree, program in programs.items():
        tree._program, tree._is_behind = program or tree._program, False
    _report(list(programs), _finish(swaps))
    return True


def _read(tree: Tree) -> CompiledTree | None:
    assert tree._read is not None
    try:
        spec = tree._read()
    except LoadError as error:
        tree._stamps = file_stamps(fault.at.file for fault in error.diagnostics) | tree._stamps
        _report([tree], [error])
        return None
    tree._stamps = file_stamps([*spec.sources, *spec.python_files]) | tree._stamps
    tree.error = None
    return CompiledTree(spec)


def _finish(swaps: Sequence[Swap]) -> list[TickError]:
    errors = [error for swap in swaps for error in swap.release()]
    for swap in swaps:
        swap.install()
    return errors


def _report(trees: Sequence[Tree], errors: Sequence[LoadError | TickError]) -> None:
    for tree in trees:
        tree.error = errors[0] if errors else None
    for error in errors:
        logging.getLogger("bt_ai").warning("%s", error)
