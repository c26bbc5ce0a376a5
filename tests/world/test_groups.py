import numpy as np
import pytest

from bt_ai.declarations.pack import EntityGroup
from bt_ai.world import groups
from support.worlds import world_with


def teams(count, edges):
    random = np.random.default_rng(count)
    points = random.integers(0, 100, (count, 2))  # whole, so that many lie exactly at a radius
    world, rows = world_with(points, edges=edges, keys=random.integers(0, 3, count))
    world.groups["rivals"] = EntityGroup("keys", lambda world, side: world["keys"] != side)
    offsets = world.position[None] - world.position[:, None]
    if edges == "wrap":
        offsets = (offsets + 50) % 100 - 50
    return world, rows, np.sqrt((offsets**2).sum(axis=2))


@pytest.mark.parametrize("edges", ["wrap", "open"])
@pytest.mark.parametrize("count", [1, 20, 300])
@pytest.mark.parametrize("among", ["dot", "rivals"])
def test_members_are_those_that_comparing_every_pair_finds(edges, count, among):
    world, rows, distances = teams(count, edges)
    askers = np.concatenate([rows[::2], rows[:3]])
    radii = np.resize([5, 0, 13, np.inf, 6, 70, -1, np.nan], len(askers))
    is_member = rows != askers[:, None]
    if among == "rivals":
        is_member &= world["keys"] != world["keys"][askers, None]
    who, other = (is_member & (distances[askers] <= radii[:, None])).nonzero()
    near = groups.members_near(world, askers, among, radii)
    assert (near.who.tolist(), near.other.tolist()) == (who.tolist(), other.tolist())
    for place, (row, radius) in enumerate(zip(askers.tolist(), radii.tolist(), strict=True)):
        found, distance = groups.near_one(world, row, among, radius)
        assert found == other[who == place].tolist()
        assert distance == near.distance[who == place].tolist()


def test_nobody_is_left_out_of_a_crush():
    world, rows = world_with(np.zeros((3000, 2)))
    assert groups.members_near(world, rows[:2], "dot", 1).count().tolist() == [2999, 2999]
