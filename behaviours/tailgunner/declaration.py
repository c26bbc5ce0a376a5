"""Declares the pack `tailgunner`: the columns, kinds and rules that its modules share."""

import math

from bt_ai.packs import Column, Overlay, Pack

from .. import steering

pack = Pack(
    "tailgunner",
    doc="Ships that keep only the key points of a route, and a cannon that leads its target.",
    requires=[steering.pack],
    columns=[
        Column("route_number", -1, "Which of the routes it flies; -1 until it is given one."),
        Column("route_mirrored", False, "It flies its route with left and right swapped."),
        Column("route_leg", 0, "How many key points it has left behind."),
        Column("cannon_asked", False, "It asks to fire its cannon.", lasts="thought"),
        Column("cannon_fired_at", -math.inf, "When its cannon last fired."),
    ],
    rules={
        "routes": [],
        "flight_pause": 1.0,
        "bolt_speed": 400,
        "bolt_time": 1.0,
        "cannon_reload": 1.2,
    },
    shapes={
        "fighter": (
            ((1.5, 0), (-0.4, 0.35), (-0.4, -0.35), (1.5, 0)),
            ((0.4, 1.1), (-1, 1.1), (-0.4, 0.35)),
            ((0.4, -1.1), (-1, -1.1), (-0.4, -0.35)),
        ),
        "cannon": (
            ((0.5, 0.8), (-0.5, 1), (-1, 0), (-0.5, -1), (0.5, -0.8), (0.5, 0.8)),
            ((0, 0.3), (1.8, 0.3)),
            ((0, -0.3), (1.8, -0.3)),
        ),
    },
    overlays=[
        Overlay("wakes", "segments", "wakes", colour="#2f5a80", always=True),
        Overlay("key points", "segments", "key_points", colour="#ffd75e"),
    ],
    only_for={"ship": ["key_point", "next_key_point"]},
    playable=["player"],
)
pack.kind("ship", shape="fighter", radius=14)
pack.kind("player", shape="cannon", radius=16)
pack.kind("bolt", shape="dash", colour="#ffffff", radius=3)
