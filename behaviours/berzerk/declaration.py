"""Declares the pack `berzerk`: the columns, kinds and rules that its modules share."""

import math

from bt_ai.packs import Column, Overlay, Pack

from .. import steering

# From this score: robots' shots in the air at once, their speed, and seconds to reload.
_DIFFICULTY = [
    [score, shots, speed, frames / 60]
    for score, shots, speed, frames in (
        (0, 0, 60, 80),
        (300, 1, 60, 80),
        (1_500, 2, 60, 20),
        (3_000, 3, 60, 10),
        (4_500, 4, 60, 10),
        (6_000, 5, 60, 15),
        (7_500, 1, 120, 60),
        (9_000, 1, 120, 50),
        (10_000, 2, 120, 35),
        (11_000, 3, 120, 25),
        (13_000, 4, 120, 20),
        (15_000, 5, 120, 15),
        (17_000, 5, 120, 10),
        (19_000, 5, 120, 5),
    )
]

pack = Pack(
    "berzerk",
    doc="Walking and shooting in eight directions, in a maze of cells whose walls kill.",
    requires=[steering.pack],
    columns=[
        Column("shot_way", (0.0, 0.0), "The way in which it asks to shoot.", lasts="thought"),
        Column("has_shot", False, "The shot that it asked for has left.", lasts="thought"),
        Column("shot_time", -math.inf, "When it last shot."),
        Column("last_step", (1.0, 0.0), "The way in which its pilot last pushed."),
    ],
    rules={
        "first_room": None,
        "arrange_first_room": False,
        "difficulty": _DIFFICULTY,
        "head_start": 0,
        "send_otto": True,
        "player_shots": 2,
        "player_shot_speed": 180,
        "death_pause": 1.5,
    },
    shapes={
        "robot": (
            ((-0.5, -0.4), (-0.5, -0.8), (-0.2, -1), (0.2, -1), (0.5, -0.8), (0.5, -0.4)),
            ((-0.2, -0.7), (0.2, -0.7)),
            ((-0.9, 0.3), (-0.9, -0.4), (0.9, -0.4), (0.9, 0.3)),
            ((-0.5, -0.4), (-0.5, 0.4), (0.5, 0.4), (0.5, -0.4)),
            ((-0.3, 0.4), (-0.3, 1), (-0.65, 1)),
            ((0.3, 0.4), (0.3, 1), (0.65, 1)),
        ),
        "humanoid": (
            ((0, -0.6), (-0.25, -0.85), (0, -1.1), (0.25, -0.85), (0, -0.6), (0, 0.25)),
            ((-0.65, 0.1), (-0.4, -0.4), (0.4, -0.4), (0.65, 0.1)),
            ((-0.5, 1.05), (0, 0.25), (0.5, 1.05)),
        ),
        "smiley": (
            tuple(
                (round(math.cos(n * math.tau / 16), 3), round(math.sin(n * math.tau / 16), 3))
                for n in range(17)
            ),
            ((-0.35, -0.5), (-0.35, -0.15)),
            ((0.35, -0.5), (0.35, -0.15)),
            ((-0.6, 0.2), (-0.3, 0.55), (0.3, 0.55), (0.6, 0.2)),
        ),
        "sparks": tuple(
            ((0.4 * x, 0.4 * y), (x, y))
            for x, y in ((1, 0), (0.5, 0.9), (-0.5, 0.9), (-1, 0), (-0.5, -0.9), (0.5, -0.9))
        ),
    },
    overlays=[
        Overlay("cells", "segments", "cell_lines", colour="#232c4a", always=True),
        Overlay("firing lines", "segments", "berzerk.firing_lines", colour="#7a3c50"),
        Overlay("walls it knows", "segments", "berzerk.known_walls", colour="#ffd75e"),
    ],
    playable=["player"],
    makes_walls=True,
)
pack.kind("robot", shape="robot", radius=5)
pack.kind("player", shape="humanoid", radius=5)
pack.kind("otto", shape="smiley", colour="#ffd75e", radius=5)
pack.kind("robot_shot", shape="dash", colour="#ff5566", radius=1)
pack.kind("player_shot", shape="dash", colour="#ffffff", radius=1)
pack.kind("blast", shape="sparks", colour="#ffffff", radius=7)
