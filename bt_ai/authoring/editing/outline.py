"""The tree of an agent as its text stands, for showing a draft that does not load."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from bt_ai import limits
from bt_ai.authoring.editing import words
from bt_ai.authoring.editing.nodes import WrittenNode
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.language import catalogue
from bt_ai.language.agent.spec import NodeSpec, Role, escaped

_MOST_NODES = 2000


class Reach:
    """The files that one agent takes in: its own, those that it extends, and their subtrees'."""

    def __init__(self, file: str, document: Callable[[str], YamlText]) -> None:
        """Raises Error if one is missing or is not YAML."""
        self.lineage = [document(file)]
        """The agent's own file, and then each base."""
        while (base := self.lineage[-1].get(("extends",))) and base.text:
            found = _beside(self.lineage[-1], base.text)
            if any(found == each.file for each in self.lineage):
                break
            self.lineage.append(document(found))
        self.documents = list(self.lineage)
        for user in self.documents:
            names = (user.at(route).text for route in user.items(("uses",)))
            used = [_beside(user, name) for name in names if name.lower().endswith(("yaml", "yml"))]
            known = {Path(each.file).resolve() for each in self.documents}
            self.documents += [document(f) for f in used if Path(f).resolve() not in known]
        self.subtrees: dict[str, YamlText] = {}
        """Each by its name, with the file that defines it."""
        for each in reversed(self.documents):
            section = each.get(("subtrees",))
            self.subtrees |= dict.fromkeys(section.keys if section else (), each)

    @property
    def root(self) -> WrittenNode | None:
        found = next((each for each in self.lineage if each.get(("tree",))), None)
        return WrittenNode(found, ("tree",)) if found else None

    def names(self, section: str) -> list[str]:
        """The keys of `params`, `blackboard` or the like, the bases' first."""
        found = (each.get((section,)) for each in reversed(self.lineage))
        return list(dict.fromkeys(key for value in found if value for key in value.keys))


def _beside(document: YamlText, name: str) -> str:
    return str(catalogue.locate(name.strip(), Path(document.file).parent))


def outline(reach: Reach) -> tuple[NodeSpec, ...]:
    """Nodes with their names, paths and positions, and with guards as words in `detail`."""
    nodes: list[NodeSpec] = []

    def add(node: WrittenNode, role: Role, parent: int, calls: tuple[str, ...]) -> int:
        index, name, word = len(nodes), node.name or "?", node.word or "?"
        if node.document.written((*node.route, "disabled")).lower() == "true":
            role = "disabled"
        step = escaped(name if role == "child" else f"{role}:{name}")
        path = f"{nodes[parent].path}/{step}" if parent >= 0 else step
        seen[path] += 1
        path += f"#{seen[path]}" * (seen[path] > 1)
        is_off = role == "disabled" or (parent >= 0 and nodes[parent].disabled)
        nodes.append(NodeSpec(index, "action", word, name, path, node.at, parent, disabled=is_off))
        parts: list[tuple[WrittenNode, Role]] = [(child, "child") for child in node.children]
        home = reach.subtrees.get(word)
        if home and word not in calls and home.get(route := ("subtrees", word, "tree")):
            parts, calls = [(WrittenNode(home, route), "child")], (*calls, word)
        parts = [*_hook(node, "on_enter"), *parts, *_hook(node, "on_exit")]
        has_room = len(nodes) < _MOST_NODES and path.count("/") < limits.TREE_DEPTH
        below = tuple(add(*part, index, calls) for part in parts if has_room)
        children = tuple(each for each in below if nodes[each].role == "child")
        nodes[index] = dataclasses.replace(
            nodes[index],
            children=children,
            below=below,
            end=len(nodes),
            role=role,
            detail=_detail(node),
        )
        return index

    seen = Counter[str]()
    if root := reach.root:
        add(root, "child", -1, ())
        for document in reversed(reach.lineage):
            for route in document.items(("handlers",)):
                add(WrittenNode(document, route), "handler", -1, ())
    return tuple(nodes)


def _hook(node: WrittenNode, role: Role) -> list[tuple[WrittenNode, Role]]:
    route = (*node.route, role)
    return [(WrittenNode(node.document, route), role)] if node.document.get(route) else []


def _detail(node: WrittenNode) -> str:
    written = node.document.written
    parts = [written(node.value_route)] if node.inside != node.value_route else []
    shown = (key for key in node.options if key.lower() not in ("name", "doc", "allow", "disabled"))
    parts += [f"{key} {written((*node.route, key))}" for key in shown if not words.holds_node(key)]
    return " · ".join(filter(None, parts))
