"""The names that an expression may use."""

from __future__ import annotations

import keyword
import unicodedata
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from bt_ai.declarations.leaves import Leaf
from bt_ai.language.diagnostics import Fault, Report
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.yaml.literals import WORDS
from bt_ai.language.yaml.values import Scalar, Value

FUNCTIONS = {
    "min": (1, 99),
    "max": (1, 99),
    "abs": (1, 1),
    "clamp": (3, 3),
    "len": (1, 1),
    "random": (0, 2),
}
LATER_FUNCTIONS = {
    **dict.fromkeys(("sqrt", "sin", "cos", "floor", "int", "pick"), (1, 1)),
    **dict.fromkeys(("atan2", "append", "without"), (2, 2)),
    "round": (1, 2),
    "holders": (1, 2),
    "ring": (3, 3),
}
"""The fewest and the most arguments of each. The later ones were added after 0.1."""
CALLABLE = (*FUNCTIONS, *LATER_FUNCTIONS, "best", "select", "count")


@dataclass(frozen=True)
class Passed:
    """A subtree's argument. It is read where it is used, since that says what type it has."""

    value: Value
    scope: Scope
    is_default: bool = False


@dataclass
class PartCount:
    """How many parts one agent's expressions have so far. All its scopes share it."""

    parts: int = 0


@dataclass(frozen=True)
class Scope:
    """The leaves, params, keys and local names that the expressions in one place may use."""

    report: Report
    leaves: Mapping[str, Leaf] = field(default_factory=dict)
    params: Mapping[str, Any] = field(default_factory=dict)
    keys: Collection[str] = ()
    shared: Collection[str] | None = None
    """None when no file at hand declares the shared keys, so that any is taken on trust."""
    local: Mapping[str, Passed | Expr] = field(default_factory=dict)
    count: PartCount = field(default_factory=PartCount)
    where_else: Callable[[str], str] = lambda name: ""
    """The fix for a name that an installed pack has, but no pack in use."""
    private: Collection[str] = ()
    """The locals that `set` may write: the keys of the subtree being read."""

    def names(self) -> list[str]:
        """The names in reach, without `dt` and `it`: text that 0.1 took for no name stays text."""
        senses = [
            name
            for name, leaf in self.leaves.items()
            if leaf.in_expressions and not leaf.is_private
        ]
        return [*self.local, *self.params, *self.keys, *senses, "tick", "time", "true", "false"]


def declared_name(key: Scalar, *, after_dot: bool = False) -> str:
    """A name being declared, in the form in which Python's parser hands names back."""
    name = unicodedata.normalize("NFKC", key.text)
    if not name.isidentifier():
        fix = "Use letters, digits and underscores, and start with a letter."
        raise Fault(key.at, f"'{key.text}' cannot be used as a name in expressions", fix)
    reserved = name.lower() in WORDS or name in ("tick", "time", "self", "shared")
    if keyword.iskeyword(name) or (reserved and not after_dot):
        raise Fault(
            key.at, f"'{name}' already has a meaning in expressions", "Choose another name."
        )
    return name
