"""Expressions: a small subset of Python's, with every name resolved and checked at load."""

from __future__ import annotations

import ast
import dataclasses
import re
from collections.abc import Sequence
from typing import Any

from bt_ai import limits
from bt_ai.chance import site_key
from bt_ai.declarations.leaves import REQUIRED, SELF, Computed, Leaf, Param
from bt_ai.declarations.types import ValueType
from bt_ai.language.diagnostics import Fault, MissingLeaf, Position, closest, suggest
from bt_ai.language.expressions import calls, operands, queries, syntax
from bt_ai.language.expressions.calls import param_named
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.scope import CALLABLE, LATER_FUNCTIONS, Passed, Scope
from bt_ai.language.yaml.literals import WORDS, literal, parse_number, plain_name, type_of
from bt_ai.language.yaml.values import (
    Scalar,
    Value,
    YamlList,
    YamlMap,
    as_choice,
    as_text,
    is_empty,
)

__all__ = ["ExpressionReader", "check_shared", "param_named"]
_LATER_OPS = ("field", "dt", "places", "paths", "query", "pick")
_PROSE = re.compile(r"[^\W\d](?:[\w !?.,-]|'\b)*")


class ExpressionReader:
    """Reads the expressions of one node. `site` keeps its random draws apart from all others."""

    def __init__(self, scope: Scope, site: str, depth: int = 0) -> None:
        self.scope, self._site, self._depth = scope, site, depth
        self.has_item = False
        """Whether it is reading the part of a query in which `it` has a meaning."""
        self._is_one_word = False
        self._draws = 0
        self._calls: dict[str, int] = {}

    def make(
        self, op: str, at: Position, value: Any = None, args: Sequence[Expr] = (), **more: Any
    ) -> Expr:
        count = self.scope.count
        count.parts += 1
        if count.parts > limits.EXPRESSION_PARTS:
            message = f"the expressions have more than {limits.EXPRESSION_PARTS:,} parts in all"
            raise self.scope.report.abort(at, message, "Pass smaller arguments to subtrees.")
        if "type" not in more:
            more["type"] = operands.result_type(op, value, args, at)
        return Expr(op, value, tuple(args), slot=count.parts, at=at, **more)

    def constant(self, value: Any, at: Position) -> Expr:
        if isinstance(value, list | tuple):
            items = [self.constant(item, at) for item in value]
            is_point = isinstance(value, tuple) and len(value) == 2
            return self.make("point" if is_point else "list", at, args=items)
        return self.make("const", at, value)

    def random(self, at: Position, args: Sequence[Expr] = (), op: str = "random") -> Expr:
        return self.make(op, at, site_key(self._next_site()), args)

    def read(self, value: Value, wanted: ValueType = "any", what: str = "this") -> Expr:
        if isinstance(value, YamlMap):
            fix = "Write it with no braces, and in quotes if it holds ': '."
            raise Fault(value.at, f"{what} must be an expression, not a mapping", fix)
        if isinstance(value, YamlList):
            items = [self.within(self.scope, value.at).read(item) for item in value.items]
            expr = self.make("list", value.at, args=items)
        elif value.text == "~":
            expr = self.make("const", value.at)
        else:
            expr = self._scalar(value, wanted)
        operands.require(expr, wanted, what)
        return expr

    def argument(self, value: Value, param: Param, leaf: Leaf) -> Expr:
        what = f"'{param.name}' of '{leaf.name}'"
        if param.type in ("text", "kind"):
            word = self.word(value, what, param)
            is_fixed = leaf.role == "behaviour" and word.op == "kind" and not word.uniform
            return dataclasses.replace(word, op="word", args=()) if is_fixed else word
        if leaf.takes_anything and param.type == "any" and isinstance(value, Scalar):
            try:
                expr = self.read(value)
            except Fault:
                return self.word(value, what)
            return self.word(value, what) if _was_text(expr) else expr
        return calls.fitting(self.read(value, param.type, what), param, what)

    def name_in(self, value: Value, what: str) -> Expr:
        """A word that names a message or a key, as an expression would spell it."""
        word = self.word(value, what)
        is_text = word.op == "word" and isinstance(word.value, str)
        return dataclasses.replace(word, value=plain_name(word.value)) if is_text else word

    def word(self, value: Value, what: str, param: Param | None = None) -> Expr:
        """Text as it is, unless it names a subtree's argument, or a param or key for a kind."""
        if isinstance(value, Scalar) and value.quoted and not (param and param.choices):
            text = value.text
        else:
            text = as_text(value, what)
        if param and param.type == "kind":
            text = plain_name(text)
        passed = self.scope.local.get(text)
        if isinstance(passed, Passed):
            return self.within(passed.scope, value.at).word(_unquoted(passed.value), what, param)
        if passed is not None and (passed.op != "local" or _takes_variables(param)):
            return passed
        if param and param.choices:
            text = as_choice(value, what, param.choices)
        is_bare = isinstance(value, Scalar) and not value.quoted
        if param and param.type == "kind" and is_bare and (named := self.variable(text, value.at)):
            return self.make("kind", value.at, text, [named], type="kind")
        return self.make("word", value.at, text, type=param.type if param else "text")

    def variable(self, name: str, at: Position) -> Expr | None:
        """The param or key of this name, if any, as a part that is never noted and has no slot."""
        if name in self.scope.params:
            kind = type_of(self.scope.params[name])
            return Expr("param", name, type="any" if kind == "none" else kind, at=at)
        return Expr("key", name, at=at) if name in self.scope.keys else None

    def call(self, leaf: Leaf, given: dict[str, Expr], at: Position) -> Expr:
        ordered = self.arguments(leaf, given, at)
        returns = "text" if leaf.returns == "kind" else leaf.returns
        count = self._calls[leaf.name] = self._calls.get(leaf.name, 0) + 1
        site = 0 if leaf.kernel else site_key(f"{self._site} {leaf.name} {count}")
        args = list(ordered.values())
        return self.make("call", at, leaf.name, args, names=tuple(ordered), type=returns, site=site)

    def arguments(self, leaf: Leaf, given: dict[str, Expr], at: Position) -> dict[str, Expr]:
        """The arguments given, in the order of the signature. All required ones must be there."""
        for param in leaf.params:
            if param.default is REQUIRED and param.name not in given:
                fix = f"Its arguments are {leaf.signature()}."
                raise Fault(at, f"'{leaf.name}' needs its argument '{param.name}'", fix)
            if isinstance(param.default, Computed) and param.name not in given:
                default = self.make("self", at, "") if param.default is SELF else self.random(at)
                given = {**given, param.name: default}
        return {p.name: given[p.name] for p in leaf.params if p.name in given} | given

    def _next_site(self) -> str:
        self._draws += 1
        return f"{self._site}:{self._draws}"

    def within(self, scope: Scope, at: Position) -> ExpressionReader:
        self._check_depth(at)
        return ExpressionReader(scope, self._next_site(), self._depth + 1)

    def _check_depth(self, at: Position) -> None:
        if self._depth >= limits.EXPRESSION_DEPTH:
            message = f"an expression is nested more than {limits.EXPRESSION_DEPTH} deep"
            raise Fault(at, message, "Name its parts under 'remember'.")

    def _scalar(self, scalar: Scalar, wanted: ValueType) -> Expr:
        if (number := parse_number(scalar.text)) is not None:
            return self.make("const", scalar.at, number)
        try:
            parsed = syntax.parse(scalar)
            self._is_one_word = isinstance(parsed, ast.Name)
            expr = self.convert(parsed, scalar.at)
            if (
                wanted == "any"
                and scalar.quoted
                and _was_text(expr)
                and self._is_prose(scalar.text)
            ):
                return self.make("const", scalar.at, scalar.text)
            return expr if expr.at == scalar.at else dataclasses.replace(expr, at=scalar.at)
        except Fault:
            if wanted == "any" and scalar.quoted and self._is_prose(scalar.text):
                return self.make("const", scalar.at, scalar.text)
            raise

    def _is_prose(self, text: str) -> bool:
        """Whether quoted text that is no expression can only have been meant as text."""
        if not text:
            return True
        names = [*self.scope.names(), "self", "shared"]
        words = re.findall(r"\w+", text[:200])
        return bool(_PROSE.fullmatch(text)) and not any(closest(word, names) for word in words)

    def convert(self, node: ast.expr, start: Position) -> Expr:
        at = syntax.shifted(start, node.col_offset)
        self._check_depth(at)
        self._depth += 1
        try:
            return self._convert_node(node, start, at)
        finally:
            self._depth -= 1

    def _convert_node(self, node: ast.expr, start: Position, at: Position) -> Expr:
        def combine(op: str, *parts: ast.expr) -> Expr:
            return self.make(op, at, args=[self.convert(part, start) for part in parts])

        match node:
            case ast.Constant(value=bool() | str() | None as value):
                return self.make("const", at, value)
            case ast.Constant(value=int() | float() as number):
                if (exact := parse_number(repr(number))) is not None:
                    return self.make("const", at, exact)
            case ast.Name(id=name):
                return self.name(name, at)
            case ast.Attribute(value=ast.Name(id=owner), attr=name) if (
                f"{owner}.{name}" in self.scope.local
            ):
                return self.name(f"{owner}.{name}", at)
            case ast.Attribute(value=ast.Name(id="self" | "shared" as owner), attr=name):
                return self._attribute(owner, name, at)
            case ast.Attribute(value=ast.Name(id="places" | "paths" as owner), attr=name) if (
                owner not in self.scope.names()
            ):
                return self.make(owner, at, name, type="point" if owner == "places" else "list")
            case ast.Attribute(value=whole, attr=name):
                _check_public(name, at)
                return self.make("field", at, name, [self.convert(whole, start)])
            case ast.Call(func=ast.Name(id=name)):
                if queries.is_query(self, name, node):
                    return queries.read(self, name, node, start, at)
                read = calls.read_function if calls.is_function(self, name) else calls.read_sense
                return read(self, name, node, start, at)
            case ast.Call(func=ast.Attribute(value=ast.Name(id="self"), attr=name)):
                fix = f"Put @bt_ai.condition or @bt_ai.sense above it, and write {name}(...)."
                raise Fault(at, "an expression cannot call a method through 'self'", fix)
            case ast.BoolOp(op=op, values=values):
                return combine("and" if isinstance(op, ast.And) else "or", *values)
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float())):
                return self.make("const", at, -self.convert(node.operand, start).value)
            case ast.UnaryOp(op=ast.Not() | ast.USub() as op, operand=operand):
                return combine("not" if isinstance(op, ast.Not) else "neg", operand)
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return self.convert(operand, start)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in syntax.OPERATORS:
                return combine(syntax.OPERATORS[type(op)], left, right)
            case ast.Compare(left=left, ops=ops, comparators=rest):
                sides = [left, *rest]
                links = [
                    combine(syntax.OPERATORS[type(o)], *sides[n : n + 2]) for n, o in enumerate(ops)
                ]
                return links[0] if len(links) == 1 else self.make("and", at, args=links)
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                return combine("if", body, test, otherwise)
            case ast.Tuple(elts=items) | ast.List(elts=items):
                is_point = isinstance(node, ast.Tuple) and len(items) == 2
                return combine("point" if is_point else "list", *items)
            case ast.Subscript(value=whole, slice=index):
                return combine("index", whole, index)
        fix = "Write it as a @bt_ai.sense in Python, and call that."
        raise Fault(at, f"expressions cannot hold '{ast.unparse(node)[:60]}'", fix)

    def name(self, name: str, at: Position) -> Expr:
        scope = self.scope
        passed = scope.local.get(name)
        if isinstance(passed, Passed):
            return dataclasses.replace(self._passed(passed, at), is_passed=True)
        if passed is not None and passed.op == "local":  # each use needs a slot of its own
            return self.make("local", at, passed.value, names=passed.names, type=passed.type)
        if passed is not None:
            return passed
        if variable := self.variable(name, at):
            return self.make(variable.op, at, name, type=variable.type)
        if name in ("tick", "time"):
            return self.make(name, at, type="number")
        if name == "self":
            return self.make("self", at, "")
        if name.lower() in WORDS:
            return self.make("const", at, WORDS[name.lower()])
        if name in ("dt", "it") and not (
            name in scope.leaves and scope.leaves[name].in_expressions
        ):
            if name == "it" and not self.has_item:
                fix = "Use it in where=, lowest= or highest= of best, select or count."
                raise Fault(at, "'it' is outside a query", fix, MissingLeaf(name, True))
            return self.make(name, at, type="number" if name == "dt" else "any")
        if name in scope.leaves:
            return self.call(calls.sense_named(self, name, at), {}, at)
        raise Fault(at, f"unknown name '{name}'", self._fix_for(name), MissingLeaf(name, True))

    def _passed(self, passed: Passed, at: Position) -> Expr:
        if is_empty(passed.value):
            return self.make("const", at)
        if passed.is_default and not self._mentions_a_name(passed):
            return self.constant(literal(passed.value), passed.value.at)
        return self.within(passed.scope, at).read(passed.value)

    def _mentions_a_name(self, passed: Passed) -> bool:
        return isinstance(passed.value, Scalar) and passed.value.text in passed.scope.names()

    def _fix_for(self, name: str) -> str:
        if name.lower() in ("yes", "no", "on", "off"):
            return "Write true or false."
        # YAML takes a pair of quotes off a whole value, but none inside an expression.
        quoted = f"\"'{name}'\"" if self._is_one_word else f"it in quotes: '{name}'"
        if name in (self.scope.shared or ()):
            return f"Write 'shared.{name}', or for text write {quoted}."
        if name == "message":
            return "Read message.value, .sender or .position, in or below a node that has 'on'."
        if name in ("places", "paths"):
            return f"Name one of the scenario's: {name}.NAME."
        if name in CALLABLE:
            return f"Call it: {name}(...)."
        declare = f"Declare it under 'params' or 'blackboard', or for text write {quoted}."
        if "nearest" in self.scope.leaves:
            declare = f"If it is a kind, write nearest({name}). If not, d{declare[1:]}"
        else:
            declare = f"If it is the agent's, write self.{name}. If not, d{declare[1:]}"
        return self.scope.where_else(name) or suggest(name, self.scope.names(), declare)

    def _attribute(self, owner: str, name: str, at: Position) -> Expr:
        _check_public(name, at)
        if owner == "shared":
            check_shared(name, self.scope, at)
        return self.make(owner, at, name)


def _unquoted(argument: Value) -> Value:
    """An argument that is also read as an expression must be written "'so'" to be text."""
    if isinstance(argument, Scalar) and (
        found := re.fullmatch(r"""(['"])([^'"]*)\1""", argument.text)
    ):
        return Scalar(argument.at, found[2], quoted=True)
    return argument


def _takes_variables(param: Param | None) -> bool:
    """The name of an event, a message or a slot is always the word itself."""
    return param is not None and not param.choices


def _check_public(name: str, at: Position) -> None:
    if name.startswith("_"):
        raise Fault(at, f"'{name}' is private", "Only public attributes can be read.")


def _was_text(expr: Expr) -> bool:
    """Whether 0.1 could not read it, so that a file may have had it as text."""
    parts = list(expr.walk())
    is_later = any(
        part.op in _LATER_OPS or (part.op == "function" and part.value in LATER_FUNCTIONS)
        for part in parts
    )
    return is_later and not any(part.op == "local" for part in parts)


def check_shared(name: str, scope: Scope, at: Position) -> None:
    if scope.shared is not None and name not in scope.shared:
        declare = f"Declare it in the scenario or the agent: 'shared: {{{name}: 0}}'."
        raise Fault(at, f"unknown shared key '{name}'", suggest(name, scope.shared, declare))
