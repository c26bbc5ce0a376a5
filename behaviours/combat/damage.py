"""The damage and healing that wait to be summed at the end of a tick."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, World

from .tables import append

DAMAGE = "combat.damage"
"""A key of `world.state`: rows of victim, attacker, amount, and the attacker's x and y."""
HEALING = "combat.healing"
"""Likewise, rows of patient and amount."""


def hurt(world: World, victims: Array, attackers: Array, amounts: Array, origins: Array) -> None:
    """Victims and attackers are ids, since a shot may land after its shooter has gone."""
    append(world, DAMAGE, victims, attackers, np.maximum(amounts, 0), origins)
