"""The classes that describe a type of node and a node's option. See grammar.py."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Takes = Literal[
    "children",
    "child",
    "count",
    "limit",
    "duration",
    "name",
    "test",
    "number",
    "expression",
    "list",
    "writes",
    "additions",
    "message",
    "transitions",
    "text",
    "words",
    "flag",
    "choice",
    "arguments",
    "nothing",
]
"""What is written after a word. The loader, the schema and the editor each have a form for it."""
Category = Literal["composite", "decorator", "check", "leaf"]


@dataclass(frozen=True)
class NodeType:
    """All that tools know of one type of node. What it does is in each engine's form of it."""

    category: Category
    takes: Takes
    doc: str
    example: str = ""
    """A value with which it loads, for the editor's palette."""
    options: tuple[str, ...] = ()
    """Its own options, beside those that any node may have."""
    needs: tuple[str, ...] = ()
    """Those of its options that must be given."""
    state: tuple[str, ...] = ()
    """The numbers that it keeps for each agent, by their attribute names in both engines."""
    lasting: tuple[str, ...] = ()
    """Those of them that are kept when it ends or is interrupted."""
    gives: str = ""
    """The results that a leaf can give: S for success, F for failure and R for running."""
    turns: Mapping[str, str] = field(default_factory=dict)
    """What a decorator can make of each of its child's results. Any other is passed on."""
    endless: Mapping[str, str] | None = None
    """In place of `turns`, when its count is `forever`."""
    selective: bool = False
    """Whether it may leave a child unticked for reasons of its own."""
    takes_time: bool = False
    """Whether it can keep running though no child of it does."""
    writes: bool = False
    """Whether it may change what a condition reads later in the same tick."""
    says: Mapping[str, str] = field(default_factory=dict)
    """Its sentences for `why`, by case: `closed` if it ticked no child; and, if it noted a number,
    `zero` for 0, `running` for more while it runs, or `counted` for more with any result. They may
    hold {word}, {detail}, {note}, and {time}, which is the note as a length of time."""
    quotes_child: bool = False
    """Whether `why` goes on to its child even when it did not fail."""
    stand_in: str = ""
    """For mutation: the node that a composite passes over as if a dropped child were not there."""
    is_ranked: bool = False
    """For mutation: whether the order of a composite's children is their priority."""
    is_added: bool = False
    """Added after 0.1, so that a user's leaf or subtree of this name wins."""


@dataclass(frozen=True)
class Option:
    """A key beside a node's own, such as `if` or `memory`."""

    takes: Takes
    doc: str
    field: str = ""
    """The field of NodeSpec that holds it. With none, the loader has a step of its own for it."""
    choices: tuple[str, ...] = ()
    """The first is the default."""
    common: bool = False
    """Whether any node may have it."""
    parents: tuple[str, ...] = ()
    """The nodes whose children may have it."""
    beside: str = ""
    """The option without which it means nothing."""
    is_added: bool = False
    """Added after 0.1, so that a user's leaf of this name makes it an option only beside a node."""
