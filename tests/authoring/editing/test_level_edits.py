"""Random edits of every bundled scenario, in block and in flow style."""

import random

import pytest
import yaml

from bt_ai.authoring.editing import level_edits, tiles
from bt_ai.authoring.editing.syntax import EditRefused
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.language.catalogue import scenarios

STYLES = {
    "as written": lambda text: text,
    "block": lambda text: yaml.dump(yaml.safe_load(text), sort_keys=False),
    "flow": lambda text: yaml.dump(yaml.safe_load(text), sort_keys=False, default_flow_style=True),
}


def points(document):
    return sorted((handle.sort, handle.point) for handle in level_edits.handles(document))


@pytest.mark.parametrize("style", STYLES)
def test_each_edit_changes_only_the_intended_point(style):
    for name, file in scenarios().items():
        draw, document = random.Random(name), YamlText(STYLES[style](file.read_text("utf-8")))
        for _ in range(3):
            point, before = (draw.randrange(900), draw.randrange(900)), document
            sort, section, item = draw.choice(
                [
                    ("spawn", "spawn", {"kind": "x", "at": point}),
                    ("obstacle", "obstacles", {"at": point}),
                ]
            )
            document = level_edits.add_item(document, section, item)
            wanted = [*points(before), (sort, point)]
            assert points(document) == sorted(wanted)
            if style != "flow":
                rest = iter(document.text.splitlines())
                assert all(line in rest for line in before.text.splitlines() if section not in line)
            handle = draw.choice(list(level_edits.handles(document)))
            wanted.remove((handle.sort, handle.point))
            document = level_edits.move(document, handle, (7, 7.5))
            assert points(document) == sorted([*wanted, (handle.sort, (7, 7.5))])


@pytest.mark.parametrize(
    "written",
    ["map:\n  plan: |  # rows\n    ###\n    #.#\n\n  tile: 9\n", 'map: {plan: ["###", "#.#"]}'],
)
def test_painting_changes_only_the_tile(written):
    plan = tiles.TileRows(YamlText(written, "a.yaml"), (1, 1), str)
    assert plan.painted({(1, 1): "#"}) == {"a.yaml": written.replace("#.#", "###")}


def test_a_tiled_map_is_left_to_tiled():
    with pytest.raises(EditRefused, match="Tiled"):
        tiles.TileRows(YamlText("map: {file: level.tmx}"), (1, 1), str)
