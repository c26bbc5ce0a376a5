"""A node's options in a few words each, for diagrams and for its box in the debugger."""

from __future__ import annotations

from collections.abc import Sequence

from bt_ai.language.agent.grammar import OPTIONS
from bt_ai.language.agent.spec import NodeSpec
from bt_ai.language.expressions.expr import Expr


def guard_labels(node: NodeSpec) -> list[str]:
    """What decides whether it runs: `on`, `if`, `while`, `score` and `weight`."""
    labels = []
    if node.on:
        keep = node.on.keep.text + (" ticks" if node.on.in_ticks else " s")
        extras = [f"keep {keep}"] * (keep != "1 s") + ["restart"] * node.restart
        labels.append(", ".join([f"on {node.on.name.value}", *extras]))
    tests = {
        "if": node.start_if,
        "while": node.keep_while,
        "score": node.score,
        "weight": node.weight,
    }
    return labels + [f"{word} {expr.text}" for word, expr in tests.items() if expr is not None]


def option_labels(node: NodeSpec) -> list[str]:
    """Its own options, where they differ from their defaults."""
    labels = []
    for word in node.description.options:
        option = OPTIONS[word]
        value = getattr(node, option.field) if option.field else None
        if word == "as":
            labels.append(f"as {node.word}")
        elif word == "memory" and node.type == "sequence":
            labels += [] if value else ["no memory"]
        elif isinstance(value, Expr):
            labels.append(f"{word} {value.text}")
        elif value is True or (option.choices and value != option.choices[0]):
            labels.append(word if value is True else f"{word} {value}")
    return labels


def transition_labels(nodes: Sequence[NodeSpec], node: NodeSpec) -> list[str]:
    """For a state, the ways out of it. For a `states`, those of its `any`."""
    labels = [("any", way) for way in node.transitions if way.source < 0]
    if node.parent >= 0 and node.role == "child" and (ways := nodes[node.parent].transitions):
        place = nodes[node.parent].children.index(node.index)
        labels += [("next", way) for way in ways if way.source == place]
    return [f"{word}: to {way.to.value} {way.text}".strip() for word, way in labels]
