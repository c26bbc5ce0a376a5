"""Placeholders for the leaves that an agent names and nobody has written, so that it loads."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection
from pathlib import Path

from bt_ai.declarations.leaves import Leaf, LeafRole
from bt_ai.language import catalogue
from bt_ai.language.agent.grammar import CORE_NODES
from bt_ai.language.agent.reader import load_agent
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.language.diagnostics import Diagnostic, LoadError, closest

DOC = "A stand-in for a leaf that is not written yet. It keeps running, or is false."


def _keep_running(agent: object, **arguments: object) -> object:
    from py_trees.common import Status

    return Status.RUNNING


def _false(agent: object, **arguments: object) -> bool:
    return False


def _stand_in(name: str, role: LeafRole) -> Leaf:
    function = _keep_running if role == "action" else _false
    return Leaf(name, role, function, doc=DOC, takes_anything=True)


def load_with_stand_ins(
    file: Path, options: LoadOptions, known: Collection[str] | None
) -> tuple[AgentSpec, LoadOptions, list[str]]:
    """The agent, the options with which it loads, and the names of its stand-ins.

    Given the `known` stand-ins, it takes a new name for a slip if a pack has it, or if it is bare
    in an expression, where it is likelier to be a misspelt key.
    """
    roles: dict[str, LeafRole] = {}
    while True:
        leaves = [_stand_in(name, role) for name, role in roles.items()]
        offered = dataclasses.replace(options, leaves=(*options.leaves, *leaves))
        try:
            return load_agent(file, offered), offered, list(roles)
        except LoadError as error:
            before = dict(roles)
            for fault in error.diagnostics:
                if (missing := fault.missing) and _is_unwritten(fault, missing.name, known):
                    # A condition can be a node too, so it wins where a name is used both ways.
                    is_condition = missing.in_expression or roles.get(missing.name) == "condition"
                    roles[missing.name] = "condition" if is_condition else "action"
            if roles == before:
                raise


def _is_unwritten(fault: Diagnostic, name: str, known: Collection[str] | None) -> bool:
    assert fault.missing
    if not name.isidentifier():
        return False
    if known is None or name in known:
        return True
    if fault.missing.in_expression:
        return f"{name}(" in fault.source_line and not catalogue.pack_with(name)
    return not (catalogue.pack_with(name) or closest(name, CORE_NODES))
