"""Declares the pack `fish`: the columns, kinds and rules that its modules share."""

from bt_ai.packs import Column, Overlay, Pack

from .. import flocking

pack = Pack(
    "fish",
    doc="Animals with hunger, libido and fear, which eat, breed and are eaten.",
    requires=[flocking.pack],
    columns=[
        Column("appetite", 4.0, "How much food fills it.", body=True, minimum=1e-9),
        Column("stomach", 0.0, "How much food it has not yet digested.", body=True, minimum=0),
        Column("digestion_time", 60.0, "Seconds from full to empty.", body=True, minimum=1e-9),
        Column("nourishment", 1.0, "How much food it is, if eaten.", body=True, minimum=0),
        Column("desire", 0.0, "From 0 on mating, it rises to 1.", body=True, minimum=0),
        Column("desire_time", 60.0, "Seconds for that rise.", body=True, minimum=1e-9),
        Column("biting", 0, "What it asks to eat.", entity=True, lasts="tick"),
        Column("mating", 0, "Whom it asks to mate with.", entity=True, lasts="tick"),
    ],
    rules={"plankton_rate": 0.0, "most_plankton": 100, "most_of_a_kind": 100},
    shapes={
        "fish": (((1.4, 0), (0.4, 0.6), (-1.5, -0.55), (-1.5, 0.55), (0.4, -0.6), (1.4, 0)),),
        "shark": (
            ((1.6, 0), (0.7, 0.4), (-0.1, 1), (0.1, 0.4), (-1.2, 0), (-1.7, 0.5), (-1.5, 0)),
            ((1.6, 0), (0.7, -0.4), (-0.1, -1), (0.1, -0.4), (-1.2, 0), (-1.7, -0.5), (-1.5, 0)),
        ),
    },
    overlays=[
        Overlay("schoolmates", "ring", "school_radius", colour="#ffa94d", arc=180),
    ],
)
pack.kind("plankton", shape="diamond", colour="#58b368", radius=2)
