"""Declares the pack `ants`: the columns, kinds and rules that its modules share."""

from bt_ai.packs import Column, Overlay, Pack

from .. import steering

pack = Pack(
    "ants",
    doc="A scent on the ground that spreads and fades, and crumbs to carry from piles to a nest.",
    requires=[steering.pack],
    columns=[
        Column("crumbs", 0, "How many it holds.", body=True, minimum=0),
        Column("crumb_length", 0.0, "How far ahead the crumb that it carries is drawn."),
        Column("taking_from", 0, "The pile from which it asks a crumb.", entity=True, lasts="tick"),
        Column("giving_to", 0, "Whom it asks to give its crumbs.", entity=True, lasts="tick"),
        Column("scent_rate", 0.0, "The scent that it lays in a second.", lasts="thought"),
        Column("scent_found", (0.0, 0.0), "The way that its trail leads.", lasts="thought"),
    ],
    rules={"scent_cell": 10, "scent_half_life": 5.0, "scent_spread": 6.0, "new_piles": True},
    shapes={
        "ant": (
            ((1, 0), (-0.4, 0), (-0.9, 0.4), (-1.5, 0), (-0.9, -0.4), (-0.4, 0)),
            ((0.7, 0.8), (-0.3, -0.8)),
            ((0.7, -0.8), (-0.3, 0.8)),
        ),
    },
    overlays=[
        Overlay("scent", "field", "scent", colour="#2fae7c", always=True, scale=4),
        Overlay("crumb", "ray", "crumb_length", colour="#ffd75e", always=True),
        Overlay("trail ahead", "vector", "scent_found", colour="#f0f3ff", scale=25),
    ],
)
pack.kind("nest", shape="hexagon", colour="#d9a38a", radius=20)
pack.kind("pile", colour="#ffd75e", radius=14, crumbs=150)
