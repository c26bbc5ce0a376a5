import numpy as np

from bt_ai.packs import cast, closest, contacts, launch
from support.worlds import world_with


def test_a_fast_body_touches_what_it_passed_through_in_one_tick():
    world, rows = world_with([(80, 0), (40, 3), (40, 30)], velocity=[(800, 0), (0, 0), (0, 0)])
    assert [side.tolist() for side in contacts(world, rows[:1], rows)] == [[0], [1]]


def test_a_projectile_leaves_from_the_nose_and_spares_its_owner():
    world, rows = world_with([(10, 10)], heading=90)
    launch(world, rows, "dot", speed=20, lifetime=1.5)
    world.settle()
    assert np.allclose([world.position[1], world.velocity[1]], [(10, 15), (0, 20)])
    assert world["expires"][1] == 1.5
    assert len(contacts(world, "dot", "dot")[0]) == 0


def test_a_ray_stops_at_the_first_wall_even_at_a_joint():
    walls = np.array([[9, -5, 9, 5], [4, -5, 4, 0], [4, 0, 4, 5]], float)
    reach, which = cast(walls, np.zeros((2, 2)), np.array([[2.0, 0], [-1, 0]]))
    assert (reach.tolist(), which.tolist()) == ([2, np.inf], [1, -1])


def test_the_closest_place_on_a_wall_may_be_its_end():
    places, _ = closest(np.array([[0, 0, 10, 0]], float), np.array([[4.0, 3], [15, 1]]))
    assert places.tolist() == [[4, 0], [10, 0]]
