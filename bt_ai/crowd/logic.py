"""`and`, `or` and `if` over arrays. Each operand is evaluated only for the agents who reach it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from bt_ai.crowd.values import spread, written
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch

Evaluate = Callable[[Array], ValueBatch]
Test = Callable[[Array], Array]
Truth = Callable[[ValueBatch, Array], Array]
EntityOf = Callable[[int], Any]


def joined(parts: list[Test], decisive: bool) -> Test:
    def test(members: Array) -> Array:
        holds = parts[0](members).copy()
        for part in parts[1:]:
            undecided = (holds != decisive).nonzero()[0]
            if not len(undecided):
                break
            holds[undecided] = part(members.take(undecided))
        return holds

    return test


def _where(
    entity: EntityOf, whole: ValueBatch, members: Array, places: Array, other: Evaluate
) -> ValueBatch:
    if len(places) in (0, len(members)):
        return other(members) if len(places) else whole
    whole = spread(whole, len(members))
    whole = ValueBatch(whole.form, whole.data.copy())
    return written(whole, places, other(members.take(places)), entity)


def first_decisive(
    truth: Truth, entity: EntityOf, parts: list[Evaluate], decisive: bool
) -> Evaluate:
    def evaluate(members: Array) -> ValueBatch:
        result = parts[0](members)
        for part in parts[1:]:
            undecided = (truth(result, members) != decisive).nonzero()[0]
            result = _where(entity, result, members, undecided, part)
        return result

    return evaluate


def either(
    truth: Truth, entity: EntityOf, then: Evaluate, test: Evaluate, otherwise: Evaluate
) -> Evaluate:
    def evaluate(members: Array) -> ValueBatch:
        holds = truth(test(members), members)
        if holds.all() or not holds.any():
            return (then if holds[0] else otherwise)(members)
        chosen = spread(then(members[holds]), int(holds.sum()))
        stretched = chosen.take(np.maximum(holds.cumsum() - 1, 0))
        return _where(entity, stretched, members, (~holds).nonzero()[0], otherwise)

    return evaluate
