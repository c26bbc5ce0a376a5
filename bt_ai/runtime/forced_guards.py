"""Making one agent's `if` or `while` hold or fail from outside, as a debugger does."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Literal

from bt_ai.runtime.environment import Environment
from bt_ai.runtime.node import CompiledNode
from bt_ai.runtime.trace import forced_slot

GuardField = Literal["start_if", "keep_while"]
Verdict = Callable[[], bool | None]
"""Gives a guard's verdict each time that it is tested, or None to let it be worked out."""


def with_forced_guard(code: CompiledNode, field: GuardField, verdict: Verdict) -> CompiledNode:
    """A copy for one agent, since all who run a tree share its compiled nodes."""
    guard, own_test = getattr(code.spec, field), getattr(code, field)
    if guard is None or own_test is None:
        return code

    def test(environment: Environment) -> bool:
        if (forced := verdict()) is None:
            return bool(own_test(environment))
        environment.seen[forced_slot(guard)] = forced
        return forced

    code = copy.copy(code)
    setattr(code, field, test)
    return code
