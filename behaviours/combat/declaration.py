"""The combat pack's columns, overlays and groups."""

import math

import numpy as np

from bt_ai.packs import Array, Column, Overlay, Pack, World

from .. import steering

HITS = "combat.hits"
"""The key in `world.state` of the last tick's hits: rows of victim, attacker, and the attacker's
x and y."""

pack = Pack(
    "combat",
    doc="Health, teams, weapons, death and spawning. Rates of fire and ammunition are the tree's.",
    requires=[steering.pack],
    columns=[
        Column("max_health", math.inf, "With none, it cannot be killed.", body=True, minimum=0),
        Column(
            "health",
            math.inf,
            "What it starts with, if less than its `max_health`.",
            body=True,
            minimum=0,
            starts_as="max_health",
        ),
        Column(
            "team", 0, "A word. Allies have the same, and enemies another.", body=True, word=True
        ),
        Column(
            "respawn_time",
            math.inf,
            "Seconds from its death until it starts afresh where it was spawned.",
            body=True,
            minimum=0,
        ),
        Column("spawn_point", (0.0, 0.0), "Where it first appeared.", starts_as="position"),
        Column("spawn_heading", 0.0, "Which way it then faced.", starts_as="heading"),
        Column("died_at", math.nan, "When one who is waiting to respawn was killed."),
        Column("health_share", math.nan, "Its health from 0 to 1, for drawing."),
        Column("team_colour", -1, "Its team's colour as 0xRRGGBB, for drawing."),
    ],
    overlays=[
        Overlay("team", "halo", "team_colour", always=True),
        Overlay("health", "bar", "health_share", colour="#7dff9b", always=True),
        Overlay("shot", "segments", "combat.tracers", colour="#ffd75e", always=True),
        Overlay("blow", "segments", "combat.blows", colour="#ff6b4d", always=True),
        Overlay("healing", "segments", "combat.cures", colour="#7dff9b", always=True),
    ],
    messages=["hit", "killed"],
)


@pack.group(by="team")
def allies(world: World, team: int) -> Array:
    """The others of its team."""
    members: Array = world["team"] == team if team else np.zeros(len(world), bool)
    return members


@pack.group(by="team")
def enemies(world: World, team: int) -> Array:
    """Those of any other team. One with no team has no enemies, and is nobody's."""
    teams = world["team"]
    members: Array = np.logical_and(teams, teams != team) if team else np.zeros(len(world), bool)
    return members
