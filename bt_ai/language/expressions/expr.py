"""The syntax tree of an expression. It is plain data, which each engine compiles."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from bt_ai.declarations.types import ValueType
from bt_ai.language.diagnostics import Position

ORDERINGS = ("<", "<=", ">", ">=")
COMPARISONS = (*ORDERINGS, "==", "!=", "in", "not in")
ARITHMETIC = ("+", "-", "*", "/", "//", "%", "**")
_PRECEDENCE = {"if": 1, "or": 2, "and": 3, "not": 4, "+": 6, "-": 6, "neg": 8, "**": 9}
_PRECEDENCE |= dict.fromkeys(COMPARISONS, 5) | dict.fromkeys(("*", "/", "//", "%"), 7)
_PER_AGENT = (
    "key",
    "local",
    "self",
    "call",
    "random",
    "starting",
    "argument",
    "it",
    "query",
    "pick",
    "holders",
)
_NOWHERE = Position("")
FOR_EACH_ITEM = ("where", "lowest", "highest")
"""The arguments of a query in which `it` is the item."""
LIST_FUNCTIONS = ("ring", "append", "without")


@dataclass(frozen=True, init=False)
class Expr:
    """A node of an expression's syntax tree.

    | op | value | args |
    |---|---|---|
    | const, word | the literal; a word is text written bare | |
    | param, key, shared, self, argument | the name; empty for the agent itself | |
    | local | the name under which it is stored; `names` holds the name as written | |
    | tick, time, dt, starting, it | | |
    | places, paths | the name of one of the scenario's | |
    | field | the name | (its owner) |
    | kind | a word: the kind, if there is one | (the param, key or sense that it is if not) |
    | query | best, select or count | `names`: among, options, and `plain` for a pack's count |
    | call | the sense's name | its arguments, which `names` names |
    | holders | | (the slot's name, the value) |
    | function | its name | its arguments |
    | random | the key of its call site | none, (high) or (low, high) |
    | pick | the key of its call site | (the list) |
    | if | | (then, test, otherwise) |
    | and, or, not, neg, index, point, list, a comparison, arithmetic | | the operands |
    """

    op: str
    value: Any = None
    args: tuple[Expr, ...] = ()
    names: tuple[str, ...] = ()
    type: ValueType = "any"
    slot: int = field(default=0, compare=False)
    """Where a Trace keeps what this was seen to be. Unique within an agent."""
    at: Position = field(default=_NOWHERE, compare=False)
    site: int = field(default=0, compare=False)
    """For a call of a Python leaf: the key of the random numbers that it draws."""
    is_passed: bool = field(default=False, compare=False)
    """Whether it is a subtree's argument, which another call may give differently."""

    def __init__(
        self,
        op: str,
        value: Any = None,
        args: tuple[Expr, ...] = (),
        names: tuple[str, ...] = (),
        type: ValueType = "any",
        slot: int = 0,
        at: Position = _NOWHERE,
        site: int = 0,
        is_passed: bool = False,
    ) -> None:
        """A frozen dataclass's own would take a tenth of the time of loading a file."""
        own = self.__dict__
        own["op"], own["value"], own["args"], own["names"] = op, value, args, names
        own["type"], own["slot"], own["at"] = type, slot, at
        own["site"], own["is_passed"] = site, is_passed

    def walk(self) -> Iterator[Expr]:
        waiting = [self]
        while waiting:
            yield (part := waiting.pop())
            waiting += part.args[::-1]

    @property
    def literal(self) -> bool:
        return self.op in ("const", "word")

    @cached_property
    def uniform(self) -> bool:
        """Whether it is the same for all agents of one archetype in a tick."""
        return self.op not in _PER_AGENT and all(arg.uniform for arg in self.args)

    @cached_property
    def may_be_nobodys(self) -> bool:
        """Whether it is a field or is calculated from one, and so is none for nobody."""
        is_function = self.op == "function" and self.value not in LIST_FUNCTIONS
        passes_on = is_function or self.op in (*ARITHMETIC, "neg", "point", "index")
        return self.op == "field" or (passes_on and any(arg.may_be_nobodys for arg in self.args))

    @cached_property
    def reads_item(self) -> bool:
        """Whether it holds the `it` of a query around it."""
        own = [self.named(name) for name in FOR_EACH_ITEM] if self.op == "query" else []
        outer = (arg for arg in self.args if not any(arg is each for each in own))
        return self.op == "it" or any(arg.reads_item for arg in outer)

    def named(self, name: str) -> Expr | None:
        """A call's or a query's argument."""
        return self.args[self.names.index(name)] if name in self.names else None

    @cached_property
    def text(self) -> str:
        op, args = self.op, self.args
        if op == "const":
            return _written(self.value)
        if op in ("word", "param", "key", "argument", "kind"):
            return str(self.value)
        if op == "local":
            return self.names[0]
        if op in ("shared", "self", "places", "paths"):
            return f"{op}.{self.value}" if self.value else op
        if op == "field":
            return f"{args[0]._within(10)}.{self.value}"
        if op == "query":
            options = zip(self.names[1:], args[1:], strict=True)
            named = "".join(f", {name}={arg.text}" for name, arg in options if name != "plain")
            return f"{self.value}({args[0].text}{named})"
        listed = ", ".join(arg.text for arg in args)
        if op in ("call", "function"):
            return f"{self.value}({listed})" if args else str(self.value)
        if op in ("random", "pick", "holders", "point", "list"):
            return {"point": "({})", "list": "[{}]"}.get(op, op + "({})").format(listed)
        if op == "index":
            return f"{args[0]._within(10)}[{args[1].text}]"
        if not args:
            return op
        rank = _PRECEDENCE[op]
        if op in ("not", "neg"):
            return ("not " if op == "not" else "-") + args[0]._within(rank)
        if op == "if":
            return f"{args[0]._within(2)} if {args[1]._within(2)} else {args[2].text}"
        first = args[0]._within(rank + (op == "**" or op in COMPARISONS))
        return f" {op} ".join([first, *(arg._within(rank + 1) for arg in args[1:])])

    def _within(self, rank: int) -> str:
        return f"({self.text})" if _PRECEDENCE.get(self.op, 10) < rank else self.text


def _written(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else repr(value)
