"""Turns what a node's code raised into a TickError that names the node, the agent and the tick."""

from __future__ import annotations

import traceback

from bt_ai.errors import TickError
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Position
from bt_ai.runtime.context import Context
from bt_ai.runtime.node import Node
from bt_ai.runtime.trace import RAISED, note_slot


def tick_error(
    error: BaseException, spec: AgentSpec, node: int, context: Context, at: Position | None = None
) -> TickError:
    """`at` is given for a `remember`, which is no node."""
    who = f"{spec.name} {context.id}" if context.id else spec.name
    where = "remember" if at else f"'{spec.nodes[node].name}'"
    problem = f"{type(error).__name__}: {error}"
    context.seen[note_slot(node)] = f"{RAISED} {problem}"
    tick = context.clock.tick
    message = f"{at or spec.nodes[node].at}: {where} of {who} failed on tick {tick}: {problem}"
    failure = TickError(message, node=node, entity=context.id, tick=tick)
    failure.__cause__ = error
    return failure


def culprit(error: Exception, context: Context) -> int:
    """The deepest node whose code was running. Finding it afterwards costs ticks nothing."""
    owners = (frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__))
    nodes = [owner for owner in owners if isinstance(owner, Node) and owner.instance is context]
    return nodes[-1].spec.index if nodes else 0
