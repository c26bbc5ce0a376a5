"""All that the author of a pack needs. docs/packs.md shows how it fits together."""

from typing import TYPE_CHECKING

from bt_ai.declarations.columns import DOWN, FIRE, LEFT, RIGHT, UP, Column
from bt_ai.declarations.explained import Explained
from bt_ai.declarations.leaves import RANDOM, SELF
from bt_ai.declarations.looks import Overlay
from bt_ai.declarations.pack import Pack
from bt_ai.declarations.types import Entities, Flags, Kind, Numbers, Points, Targets
from bt_ai.errors import UsageError
from bt_ai.world.collision import shift
from bt_ai.world.contacts import contacts, launch, within_reach
from bt_ai.world.geometry import (
    Array,
    direction,
    dot,
    heading_of,
    length,
    own_way,
    scaled,
    short_way,
    turn,
    unit,
    vectors,
)
from bt_ai.world.motion import steer
from bt_ai.world.neighbours import Pairs
from bt_ai.world.rays import raycast
from bt_ai.world.space import CLOSED_DOORS
from bt_ai.world.sums import NeighbourSums
from bt_ai.world.walls import cast, closest

# isort: split
# These serve the bundled packs. They are not in `__all__`, and may change.
from bt_ai.world.geometry import all_true as all_true
from bt_ai.world.geometry import any_true as any_true
from bt_ai.world.groups import members_near as members_near
from bt_ai.world.rays import blocker_names as blocker_names
from bt_ai.world.requests import SpawnRequest as SpawnRequest
from bt_ai.world.routes.finder import PathFinder as PathFinder

if TYPE_CHECKING:  # editors and type checkers see only what is meant for packs
    from bt_ai.world.world import World
else:  # but a pack's own tests may make a World and settle it
    from bt_ai.world.engine_world import EngineWorld as World

__all__ = [
    "CLOSED_DOORS",
    "DOWN",
    "FIRE",
    "LEFT",
    "RANDOM",
    "RIGHT",
    "SELF",
    "UP",
    "Array",
    "Column",
    "Entities",
    "Explained",
    "Flags",
    "Kind",
    "NeighbourSums",
    "Numbers",
    "Overlay",
    "Pack",
    "Pairs",
    "Points",
    "Targets",
    "UsageError",
    "World",
    "cast",
    "closest",
    "contacts",
    "direction",
    "dot",
    "heading_of",
    "launch",
    "length",
    "own_way",
    "raycast",
    "scaled",
    "shift",
    "short_way",
    "steer",
    "turn",
    "unit",
    "vectors",
    "within_reach",
]
