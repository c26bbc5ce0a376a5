"""The one description of each key of a scenario file, for the reader, the schema and the manual."""

from __future__ import annotations

from bt_ai.language.agent.bodies import body_columns, packs_with_fields
from bt_ai.language.yaml.forms import (
    FixedKeys,
    Key,
    ListOf,
    Name,
    Named,
    Number,
    NumberList,
    OneOf,
    Points,
    Special,
    Text,
    Whole,
)
from bt_ai.language.yaml.values import Value

EDGES = ("wrap", "bounce", "open")
POINT, SEGMENT = NumberList("x, y"), NumberList("x1, y1, x2, y2")

WORLD_KEYS = {
    "size": Key("[width, height].", NumberList("width, height"), (1000.0, 800.0)),
    "edges": Key(
        "What a body does at the edge. With a map, bounce by default.", OneOf(EDGES), "wrap"
    ),
}
OBSTACLE_KEYS = {
    "at": Key("Its centre.", POINT, required=True),
    "radius": Key("Its radius.", Number(0), required=True),
}
SLEEP_KEYS = {
    "beyond": Key("A distance.", Number(0), required=True),
    "from": Key("A kind.", Name(), required=True),
    "margin": Key(
        "One that is awake stays awake this much farther off, so that it does not flicker.",
        Number(0),
        0,
    ),
}
SPAWN_KEYS = {
    "agent": Key("An agent file.", Text()),
    "kind": Key("Instead of an agent: a kind of thing that has no tree.", Name()),
    "count": Key("How many. 1 by default, or one for each point of `at`.", Whole(0)),
    "at": Key("A point, or a list of points used in turn; or places.NAME or paths.NAME.", Points()),
    "area": Key("[x1, y1, x2, y2]: placed at random in this rectangle.", SEGMENT),
    "spread": Key("Placed at random within this distance of `at`, or of the centre.", Number(0), 0),
    "ring": Key("Placed evenly at this distance round `at`, or round the centre.", Number(0), 0),
    "heading": Key("Degrees. Random by default.", Number()),
    "speed": Key("The starting speed. The body's `min_speed` by default.", Number(0)),
    "params": Key("Changes to the agent's params.", Special("values")),
    "blackboard": Key(
        "Changes to the agent's starting values; or the keys of a thing that has no tree.",
        Special("values"),
    ),
    "body": Key("Changes to the body.", Special("body")),
    "look": Key("Changes to the shape and colour.", Special("look")),
    "think_every": Key("Tick the tree only every n-th tick. Steering holds between.", Whole(1), 1),
    "sleep": Key(
        "`{beyond: DISTANCE, from: KIND}`: tick no tree when this far from all of a kind.",
        FixedKeys(SLEEP_KEYS),
    ),
}
_MISPLACED = {
    **{name: f"Write 'body: {{{name}: ...}}'." for name in body_columns(())},
    **{name: f"Write 'look: {{{name}: ...}}'." for name in ("shape", "colour", "color")},
}
SPAWN_ITEM = FixedKeys(
    SPAWN_KEYS, _MISPLACED | dict.fromkeys(("position", "pos"), "Did you mean 'at'?")
)
LEGEND_KEYS = {
    **{name: key for name, key in SPAWN_KEYS.items() if name not in ("at", "area")},
    "count": Key("How many at each mark. 1 by default.", Whole(0)),
    "place": Key("Gives the mark's point a name, for places.NAME.", Name()),
}
LEGEND_ITEM = FixedKeys(
    LEGEND_KEYS, _MISPLACED | dict.fromkeys(("at", "area"), "The map says where: remove it.")
)
MAP_KEYS = {
    "plan": Key(
        "Rows of marks, after 'plan: |'. # is solid; . and a space are floor.", Special("plan")
    ),
    "file": Key("Instead of a plan: a text file, a Tiled map or a Moving AI map.", Text()),
    "tile": Key("The width of a tile. 32 by default, or a Tiled map's own.", Number(0.001)),
    "solid": Key(
        "The Tiled layers that block, or further marks of a plan that do.", ListOf(Text())
    ),
    "legend": Key(
        "What stands at each mark, or Tiled class or name: an agent file, a kind or a spawn item.",
        Named(Special("legend")),
        {},
    ),
}
SCENARIO_KEYS = {
    "scenario": Key("The scenario's name.", Text(), ""),
    "doc": Key("A note for readers.", Text(), ""),
    "uses": Key("Packs whose game rules apply, beyond those its agents use.", Special("uses")),
    "rate": Key("Ticks a second. 60 by default.", Number(0.001), 60),
    "world": Key(
        "`size: [width, height]`, and `edges:` wrap, bounce or open.", FixedKeys(WORLD_KEYS)
    ),
    "map": Key("The level: a `plan` or a `file`, and its `legend`.", FixedKeys(MAP_KEYS)),
    "places": Key("Named points, which expressions read as places.NAME.", Named(POINT), {}),
    "paths": Key("Named lists of points, read as paths.NAME.", Named(Points()), {}),
    "walls": Key("A list of [x1, y1, x2, y2].", ListOf(SEGMENT, "a wall"), ()),
    "obstacles": Key(
        "A list of `{at: [x, y], radius: r}`.", ListOf(FixedKeys(OBSTACLE_KEYS), "an obstacle"), ()
    ),
    "shared": Key(
        "Keys of the blackboard that all agents share, with starting values.", Special("values")
    ),
    "rules": Key("Settings of the packs' game rules.", Special("rules")),
    "spawn": Key("Who appears, how many, and where.", Special("spawn")),
    "allow": Key("The warnings to silence in this file.", Special("allow")),
    "never": Key(
        "What `bt-ai hunt` must never find: expressions of the world, or `KIND: EXPRESSION`.",
        Special("never"),
    ),
    "end": Key(
        "`after:` a time, or `when:` an expression of count(KIND), metric(NAME) and shared.",
        Special("end"),
    ),
}
SCENARIO = FixedKeys(
    SCENARIO_KEYS,
    dict.fromkeys(MAP_KEYS, "Indent it under 'map:'.")
    | dict.fromkeys(WORLD_KEYS, "Indent it under 'world:'."),
)


def with_body_hints(form: FixedKeys, item: Value | None) -> FixedKeys:
    """The form of a spawn item, with the fix for each pack's body field that `item` has loose."""
    loose = packs_with_fields(item, form.keys)
    fixes = {name: f"Write 'body: {{{name}: ...}}'." for name, _ in loose}
    return FixedKeys(form.keys, fixes | dict(form.fixes))
