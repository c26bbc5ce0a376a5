import pytest

from bt_ai.behaviours.berzerk import pillar_walls

PILLARS = [(x, y) for y in (1, 2) for x in (1, 2, 3, 4)]
WAYS = {"N": (0, -1), "S": (0, 1), "E": (1, 0), "W": (-1, 0)}


def layout(letters):
    """Two pillars whose walls run towards each other make one wall."""
    return frozenset(
        frozenset([(x, y), (x + WAYS[letter][0], y + WAYS[letter][1])])
        for (x, y), letter in zip(PILLARS, letters, strict=True)
    )


@pytest.mark.parametrize(
    ("x", "y", "letters"), [(0, 0, "ESSSSWNE"), (1, 0, "EWNNNWEN"), (0, 1, "WEEEENSW")]
)
def test_a_room_has_the_walls_that_the_arcade_gives_it(x, y, letters):
    assert pillar_walls(x, y) == letters


def test_all_rooms_give_876_distinct_layouts():
    spellings = {pillar_walls(x, y) for x in range(256) for y in range(256)}
    assert len(spellings) == 888
    assert len({layout(letters) for letters in spellings}) == 876


def test_room_coordinates_wrap_at_256():
    assert pillar_walls(-1, 258) == pillar_walls(255, 2) != pillar_walls(255, 1)
