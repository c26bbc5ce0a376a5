"""Trees as text, Graphviz DOT and Mermaid."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bt_ai.language.agent.labels import guard_labels, option_labels, transition_labels
from bt_ai.language.agent.spec import AgentSpec, NodeSpec
from bt_ai.plain import printable

COLOURS = {
    "agent": ("#2b3245", "#2b3245", "#ffffff"),
    "composite": ("#dbe7ff", "#4a6fbf", "#16233f"),
    "decorator": ("#ece0fb", "#8558c2", "#2b1745"),
    "check": ("#fff2c9", "#b8901c", "#3f3005"),
    "leaf": ("#dff5e3", "#3f9655", "#10301a"),
    "disabled": ("#f1f2f4", "#b4b8c2", "#7a7f8c"),
}
"""The fill, the outline and the text of each role."""
_LINE_WIDTH = 56


@dataclass(frozen=True)
class DiagramBox:
    """A node, or an agent's heading, as a diagram shows it."""

    id: str
    role: str
    title: str
    notes: tuple[str, ...]
    """Its guards, and then what it is if its title does not say."""
    doc: str
    children: tuple[DiagramBox, ...]

    def walk(self) -> Iterator[DiagramBox]:
        yield self
        for child in self.children:
            yield from child.walk()

    def lines(self) -> list[tuple[str, bool]]:
        """Its text wrapped for a picture, and whether each line is of the title."""
        texts = [(self.title, True), *((note, False) for note in self.notes)]
        return [(line, bold) for text, bold in texts for line in textwrap.wrap(text, _LINE_WIDTH)]


def boxes_of(agents: Iterable[AgentSpec]) -> list[DiagramBox]:
    """A tree of boxes for each agent. Variants that have one tree share one."""
    by_tree: dict[object, list[AgentSpec]] = {}
    for agent in agents:
        by_tree.setdefault(tuple(node.at for node in agent.nodes), []).append(agent)
    boxes = []
    for number, (agent, *variants) in enumerate(by_tree.values()):
        notes = [f"also {', '.join(each.name for each in variants)}"] if variants else []
        notes += [f"remember {key}: {expr.text}" for key, expr in agent.remember]
        root = _box(agent, agent.nodes[0], f"t{number}n")
        handlers = tuple(_box(agent, node, f"t{number}n") for node in agent.handlers)
        notes += ["exit_first"] * agent.exit_first
        title, cleaned = _one_line(agent.name), tuple(map(_one_line, notes))
        boxes.append(
            DiagramBox(
                f"t{number}", "agent", title, cleaned, _one_line(agent.doc), (*handlers, root)
            )
        )
    return boxes


def _box(agent: AgentSpec, node: NodeSpec, prefix: str) -> DiagramBox:
    detail = f"{{{node.detail}}}" if re.match(r"[\w.]+: ", node.detail) else node.detail
    what = f"{node.key}: {detail}" if detail else node.key
    if options := option_labels(node):
        what += f" ({', '.join(options)})"
    notes = guard_labels(node)
    title, notes = (what, notes) if node.name == node.key else (node.name, [*notes, what])
    title = title if node.role == "child" else f"{node.role}: {title}"
    notes += transition_labels(agent.nodes, node)
    role = "disabled" if node.disabled else node.description.category
    children = tuple(_box(agent, agent.nodes[index], prefix) for index in node.below)
    cleaned = tuple(map(_one_line, notes))
    return DiagramBox(
        f"{prefix}{node.index}", role, _one_line(title), cleaned, _one_line(node.doc), children
    )


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def as_text(trees: list[DiagramBox], *, ascii_only: bool = False) -> str:
    fork, end, rail = ("|- ", "`- ", "|  ") if ascii_only else ("├─ ", "└─ ", "│  ")

    def lines(box: DiagramBox, head: str, indent: str) -> Iterator[str]:
        yield head + box.title + "".join(f"  [{note}]" for note in box.notes)
        for child in box.children:
            mark, below = (end, "   ") if child is box.children[-1] else (fork, rail)
            yield from lines(child, indent + mark, indent + below)

    return "\n\n".join("\n".join(lines(tree, "", "")) for tree in trees) + "\n"


def as_dot(trees: list[DiagramBox]) -> str:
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


def as_mermaid(trees: list[DiagramBox]) -> str:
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
