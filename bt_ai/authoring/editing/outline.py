"""The tree of an agent as its text stands, for showing a draft that does not load."""

from __future__ import annotations

import dataclasses
from collections import Counter
from typing import NamedTuple

from bt_ai import limits
from bt_ai.authoring.editing import words
from bt_ai.authoring.editing.agent_files import AgentFiles
from bt_ai.authoring.editing.nodes import WrittenNode
from bt_ai.language.agent.changes import PARTNERS
from bt_ai.language.agent.spec import NodeSpec, Role, escaped

_MOST_NODES = 2000


def outline(files: AgentFiles) -> tuple[NodeSpec, ...]:
    """Nodes with their names, paths and positions, and with guards as words in `detail`."""
    return _Outliner(files).nodes()


class _Call(NamedTuple):
    """The call of the subtree whose nodes are being listed."""

    node: WrittenNode
    outer: _Call | None


class _Outliner:
    """Lists an agent's nodes from its text, even if it does not load.

    It follows the loader through subtrees and a variant's changes.
    """

    def __init__(self, files: AgentFiles) -> None:
        self._files, self._nodes, self._paths = files, list[NodeSpec](), Counter[str]()
        self._changes = [
            (document, route)
            for document in reversed(files.lineage)
            for route in document.items(("changes",))
        ]

    def nodes(self) -> tuple[NodeSpec, ...]:
        if root := self._files.root:
            self._add(*(self._changed([root]) or [(root, "")])[0], "child", -1, None)
            documents = reversed(self._files.lineage)
            handlers = [
                WrittenNode(d, route) for d in documents for route in d.items(("handlers",))
            ]
            for node, name in self._changed(handlers):
                self._add(node, name, "handler", -1, None)
        return tuple(self._nodes)

    def _changed(self, siblings: list[WrittenNode]) -> list[tuple[WrittenNode, str]]:
        """These siblings after a variant's changes, each with its name.

        A replacement that has no name takes that of the node which it replaces.
        """
        named = [(node, node.name) for node in siblings]
        for document, route in self._changes:
            for verb, partner in PARTNERS.items():
                target, names = document.get((*route, verb)), [name for _, name in named]
                if target and target.text in names:
                    place, new = names.index(target.text), WrittenNode(document, (*route, partner))
                    added = [(new, new.name)] if new.exists else []
                    if added and verb == "replace" and new.syntax.get("name") is None:
                        added = [(new, target.text)]
                    old = named[place]
                    kept = {"before": [*added, old], "after": [old, *added]}
                    named[place : place + 1] = kept.get(verb, added)
        return named

    def _add(
        self, node: WrittenNode, name: str, role: Role, parent: int, call: _Call | None
    ) -> int:
        while (
            call and (passed := self._files.passed(call.node).get(node.word)) and not node.options
        ):
            if not passed.exists:
                break
            node, name, call = passed, passed.name, call.outer
        nodes, name, word = self._nodes, name or "?", node.word or "?"
        if node.is_disabled:
            role = "disabled"
        index, step = len(nodes), escaped(name if role == "child" else f"{role}:{name}")
        path = f"{nodes[parent].path}/{step}" if parent >= 0 else step
        self._paths[path] += 1
        path += f"#{self._paths[path]}" * (self._paths[path] > 1)
        is_off = role == "disabled" or (parent >= 0 and nodes[parent].disabled)
        nodes.append(NodeSpec(index, "action", word, name, path, node.at, parent, disabled=is_off))
        inner, children, home = call, node.children, self._files.subtrees.get(word)
        if home and not _is_within(call, word) and home.get(route := ("subtrees", word, "tree")):
            inner, children = _Call(node, call), [WrittenNode(home, route)]
        below: list[int] = []
        if len(nodes) < _MOST_NODES and path.count("/") < limits.TREE_DEPTH:
            below += [self._add(*hook, index, call) for hook in _hook(node, "on_enter")]
            below += [self._add(*each, "child", index, inner) for each in self._changed(children)]
            below += [self._add(*hook, index, call) for hook in _hook(node, "on_exit")]
        nodes[index] = dataclasses.replace(
            nodes[index],
            children=tuple(each for each in below if nodes[each].role == "child"),
            below=tuple(below),
            end=len(nodes),
            role=role,
            detail=_detail(node),
        )
        return index


def _is_within(call: _Call | None, subtree: str) -> bool:
    return call is not None and (call.node.word == subtree or _is_within(call.outer, subtree))


def _hook(node: WrittenNode, role: Role) -> list[tuple[WrittenNode, str, Role]]:
    hook = WrittenNode(node.document, (*node.route, role))
    return [(hook, hook.name, role)] if hook.exists else []


def _detail(node: WrittenNode) -> str:
    written = node.document.written
    parts = [written(node.value_route)] if node.inside != node.value_route else []
    shown = (key for key in node.options if key.lower() not in ("name", "doc", "allow", "disabled"))
    parts += [f"{key} {written((*node.route, key))}" for key in shown if not words.holds_node(key)]
    return " · ".join(filter(None, parts))
