"""The perception pack's columns and overlays."""

import numpy as np

from bt_ai.packs import Array, Column, Overlay, Pack, World

from .. import steering

pack = Pack(
    "perception",
    doc="Seeing, hearing, and remembering where others were.",
    requires=[steering.pack],
    columns=[
        Column("sight", 200.0, "How far it sees.", body=True, minimum=0),
        Column(
            "lose_sight",
            0.0,
            "How far it goes on seeing one whom it already sees, if that is more than `sight`.",
            body=True,
            minimum=0,
        ),
        Column("view", 360.0, "The whole angle that it sees, in degrees.", body=True, minimum=0),
        Column(
            "hearing", 200.0, "How far off it hears a noise of loudness 1.", body=True, minimum=0
        ),
        Column("forget_after", 10.0, "Seconds for which `last_known` lasts.", body=True, minimum=0),
        Column("look_from", 0.0, "Its heading when it began to look around."),
        Column("looked", 0.0, "The degrees through which it has turned since."),
    ],
    overlays=[
        Overlay("vision cone", "segments", "perception.cones", colour="#6b6a3c", always=True),
        Overlay("sight", "segments", "perception.sights", colour="#a8a65e"),
        Overlay("last known", "segments", "perception.last_known", colour="#ffa94d", always=True),
        Overlay("noise", "segments", "perception.ripples", colour="#1f4a61", always=True),
        Overlay("hearing", "ring", "hearing", colour="#2f5f78"),
    ],
    messages=["noise"],
)


def can_perceive(world: World) -> Array:
    """For each row, whether it is in play, and its agent file takes in this pack."""
    takes_it = np.array([pack.name in each.packs for each in world.templates], bool)
    able: Array = takes_it.take(world["breed"]) & world["present"]
    return able


def perceivers(world: World) -> Array:
    """The rows of those of them who are awake."""
    return np.flatnonzero(can_perceive(world) & ~world["asleep"])
