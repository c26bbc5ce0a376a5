"""Trees as text, Graphviz DOT and Mermaid."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bt_ai.language.agent.grammar import CORE_NODES
from bt_ai.language.agent.spec import AgentSpec, NodeSpec
from bt_ai.plain import printable

COLOURS = {
    "agent": ("#2b3245", "#2b3245", "#ffffff"),
    "composite": ("#dbe7ff", "#4a6fbf", "#16233f"),
    "decorator": ("#ece0fb", "#8558c2", "#2b1745"),
    "check": ("#fff2c9", "#b8901c", "#3f3005"),
    "leaf": ("#dff5e3", "#3f9655", "#10301a"),
}
"""The fill, the outline and the text of each role."""
_LINE_WIDTH = 56


@dataclass(frozen=True)
class Box:
    id: str
    role: str
    title: str
    notes: tuple[str, ...]
    """Its guards, and then what it is if its title does not say."""
    doc: str
    children: tuple[Box, ...]

    def walk(self) -> Iterator[Box]:
        yield self
        for child in self.children:
            yield from child.walk()

    def lines(self) -> list[tuple[str, bool]]:
        """Its text wrapped for a picture, and whether each line is of the title."""
        texts = [(self.title, True), *((note, False) for note in self.notes)]
        return [(line, bold) for text, bold in texts for line in textwrap.wrap(text, _LINE_WIDTH)]


def boxes_of(agents: Iterable[AgentSpec]) -> list[Box]:
    """A tree of boxes for each agent. Variants that have one tree share one."""
    by_tree: dict[object, list[AgentSpec]] = {}
    for agent in agents:
        by_tree.setdefault(tuple(node.at for node in agent.nodes), []).append(agent)
    boxes = []
    for number, (agent, *variants) in enumerate(by_tree.values()):
        notes = [f"also {', '.join(each.name for each in variants)}"] if variants else []
        notes += [f"remember {key}: {expr.text}" for key, expr in agent.remember]
        root = _box(agent, agent.nodes[0], f"t{number}n")
        title, cleaned = _one_line(agent.name), tuple(map(_one_line, notes))
        boxes.append(Box(f"t{number}", "agent", title, cleaned, _one_line(agent.doc), (root,)))
    return boxes


def _box(agent: AgentSpec, node: NodeSpec, prefix: str) -> Box:
    detail = f"{{{node.detail}}}" if re.match(r"[\w.]+: ", node.detail) else node.detail
    what = f"{node.key}: {detail}" if detail else node.key
    if options := _options(node):
        what += f" ({', '.join(options)})"
    guards = {"if": node.start_if, "while": node.keep_while}
    tests = guards | {"score": node.score, "weight": node.weight}
    notes = [f"{word} {expr.text}" for word, expr in tests.items() if expr is not None]
    title, notes = (what, notes) if node.name == node.key else (node.name, [*notes, what])
    role = "decorator" if node.children else "check" if node.type == "check" else "leaf"
    if node.type in CORE_NODES and CORE_NODES[node.type].takes == "children":
        role = "composite"
    children = tuple(_box(agent, agent.nodes[index], prefix) for index in node.children)
    cleaned = tuple(map(_one_line, notes))
    return Box(
        f"{prefix}{node.index}", role, _one_line(title), cleaned, _one_line(node.doc), children
    )


def _options(node: NodeSpec) -> list[str]:
    """Those that differ from their defaults."""
    options = ["resume"] if node.resume else []
    if node.memory != (node.type == "sequence"):
        options.append("memory" if node.memory else "no memory")
    if node.type == "parallel" and node.word == "one":
        options.append("until one")
    if node.type in ("slot", "utility") and node.value is not None:
        options.append(f"{'max' if node.type == 'slot' else 'inertia'} {node.value.text}")
    return options


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def as_text(trees: list[Box], *, ascii_only: bool = False) -> str:
    fork, end, rail = ("|- ", "`- ", "|  ") if ascii_only else ("├─ ", "└─ ", "│  ")

    def lines(box: Box, head: str, indent: str) -> Iterator[str]:
        yield head + box.title + "".join(f"  [{note}]" for note in box.notes)
        for child in box.children:
            mark, below = (end, "   ") if child is box.children[-1] else (fork, rail)
            yield from lines(child, indent + mark, indent + below)

    return "\n\n".join("\n".join(lines(tree, "", "")) for tree in trees) + "\n"


def as_dot(trees: list[Box]) -> str:
    lines = [
        "digraph {",
        "  graph [rankdir=LR, ordering=out, nodesep=0.15];",
        '  node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=11];',
        '  edge [arrowhead=none, color="#8a93a8"];',
    ]
    for box in (box for tree in trees for box in tree.walk()):
        fill, outline, ink = COLOURS[box.role]
        label = "".join(f"{_dot_text(line)}\\l" for line, _ in box.lines())
        colours = f'fillcolor="{fill}", color="{outline}", fontcolor="{ink}"'
        lines.append(f'  {box.id} [label="{label}", {colours}];')
        lines += [f"  {box.id} -> {child.id};" for child in box.children]
    return "\n".join([*lines, "}", ""])


def _dot_text(text: str) -> str:
    # Graphviz reads entities such as &lt; even in a quoted label.
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def as_mermaid(trees: list[Box]) -> str:
    lines = ["flowchart LR"]
    for box in (box for tree in trees for box in tree.walk()):
        label = "<br>".join(_mermaid_text(line) for line, _ in box.lines())
        lines.append(f'  {box.id}["{label}"]:::{box.role}')
        lines += [f"  {box.id} --- {child.id}" for child in box.children]
    for role, (fill, outline, ink) in COLOURS.items():
        lines.append(f"  classDef {role} fill:{fill},stroke:{outline},color:{ink}")
    return "\n".join([*lines, ""])


def _mermaid_text(text: str) -> str:
    """A label is read as HTML, Markdown, icons and formulas, so most marks become codes."""
    return "".join(c if c.isalnum() or c in " _,.()=/" else f"#{ord(c)};" for c in text)
