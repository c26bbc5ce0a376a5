"""Senses and orders called by name from a user's Python leaf."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from py_trees.common import Status

from bt_ai.declarations.explained import Explained
from bt_ai.declarations.leaves import RANDOM, REQUIRED, SELF, Leaf
from bt_ai.errors import UsageError
from bt_ai.language.agent.leaf_calls import order_conditions
from bt_ai.language.diagnostics import Report
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.scope import Scope
from bt_ai.runtime.context import Context
from bt_ai.runtime.conversions import converter
from bt_ai.runtime.operations import answer

if TYPE_CHECKING:
    from bt_ai.simulation.population import Population


def _bound(
    population: Population, id: int, leaf: Leaf, args: tuple[Any, ...], named: dict[str, Any]
) -> dict[str, Any]:
    names = [param.name for param in leaf.params]
    given = dict(zip(names, args, strict=False)) | named
    missing = [p.name for p in leaf.params if p.default is REQUIRED and p.name not in given]
    if len(args) > len(names) or missing or given.keys() - names:
        raise UsageError(f"wrong arguments: it is {leaf.signature()}")
    bound = {}
    for param in leaf.params:
        value, convert = given.get(param.name, param.default), converter(param, True)
        if value is SELF:
            value = population.entity(id)
        elif value is RANDOM:
            value = population.world.random(population.world.rows_of([id]), leaf.name).item()
        bound[param.name] = convert(value) if convert else value
    return bound


def sense(
    population: Population, id: int, name: str, args: tuple[Any, ...], named: dict[str, Any]
) -> Any:
    leaf = population.leaf(name)
    if not leaf.in_expressions:
        raise UsageError(f"'{name}' is not a sense. Give it with order().")
    if not leaf.kernel:
        entity = population.entity(id)
        result = leaf.function(entity, *args, **named, **dict.fromkeys(leaf.injected, entity))
        result = result.value if type(result) is Explained else result
        return answer(result) if leaf.role == "condition" else result
    return population.senses.for_one(name, id, _bound(population, id, leaf, args, named))


def order(
    population: Population,
    context: Context,
    name: str,
    args: tuple[Any, ...],
    named: dict[str, Any],
) -> Status:
    leaf = population.leaf(name)
    if leaf.role != "order":
        raise UsageError(f"'{name}' is not one of a pack's orders")
    arguments = context.arguments = _bound(population, context.id, leaf, args, named)
    if any(param.aims and arguments[param.name] is None for param in leaf.params):
        return Status.FAILURE
    if name not in population.direct:
        stand_ins = {key: Expr("argument", key) for key in arguments}
        scope = Scope(Report(), population.spec.leaves)
        conditions = order_conditions(leaf, stand_ins, scope, population.spec.at)
        population.direct[name] = {
            k: population.program.compiler.value(v) for k, v in conditions.items()
        }
    for condition, result in (("fails", Status.FAILURE), ("succeeds", Status.SUCCESS)):
        if condition in population.direct[name] and population.direct[name][condition](context):
            return result
    population.give(context, context.node, name, arguments)
    return Status.SUCCESS if leaf.instant else Status.RUNNING
