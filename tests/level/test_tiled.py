import base64
import json
import zlib

import pytest

from bt_ai import Level
from bt_ai.level.tiled import cells
from support.tiled import ROOM, drawn, layer, objects, packed, tmj, tmx

ROWS = ["####", "#..#", "#.##"]
FLIPPED = [id and id | flag << 28 for id, flag in zip(ROOM, range(4, 16), strict=True)]
SOLID = '<properties><property name="solid" type="bool" value="true"/></properties>'


def encoded(data, compression=""):
    attributes = f'encoding="base64" compression="{compression}"'
    return tmx(f'<layer name="Walls"><data {attributes}>\n  {data}\n</data></layer>')


def json_layer(data, **more):
    return {"type": "tilelayer", "name": "collision", "data": data, **more}


@pytest.mark.parametrize(
    "text",
    [
        tmx(layer("walls", FLIPPED)),
        tmx(layer("walls", more='visible="0"')).replace(
            "<map", '<!DOCTYPE map SYSTEM "m.dtd"><map'
        ),
        tmx(
            '<layer name="walls"><data>',
            *(f'<tile gid="{id}"/>' if id else "<tile/>" for id in ROOM),
            "</data></layer>",
        ),
        *(encoded(packed(FLIPPED, method), method) for method in ("", "zlib", "gzip")),
        tmj(json_layer(FLIPPED)),
        tmj(json_layer(packed(FLIPPED, "zlib"), encoding="base64", compression="zlib")),
        tmx('<group name="walls"><group name="inner">', layer("rock"), "</group></group>"),
    ],
    ids=range(9),
)
def test_every_encoding_gives_the_same_level(write, text):
    assert drawn(Level.load(write("map.anything", text))) == ROWS


def test_zstandard_is_read(write):
    zstd = pytest.importorskip(cells._ZSTD)
    text = encoded(packed(FLIPPED, zstd.compress), "zstd")
    assert drawn(Level.load(write("a.tmx", text))) == ROWS


def test_a_solid_tile_blocks_on_any_layer_however_it_is_flipped(write):
    write("sets/b.tsx", f'<tileset><tile id="1">{SOLID}</tile></tileset>')
    solid = [{"name": "solid", "type": "bool", "value": True}]
    write("sets/c.tsj", json.dumps({"type": "tileset", "tiles": [{"id": 0, "properties": solid}]}))
    write("sets/d.json", json.dumps({"tileproperties": {"2": {"solid": "true"}}}))
    names = {10: "b.tsx", 1: "c.tsj", 20: "d.json"}
    sets = "".join(
        f'<tileset firstgid="{id}" source="../sets/{name}"/>' for id, name in names.items()
    )
    ids = [1, 2, 10, 11, 11 | 0xF0000000, 12, 20, 22, 0, 0, 0, 0x80000001]
    path = write("maps/a.tmx", tmx(layer("ground", ids), tileset=sets))
    assert drawn(Level.load(path)) == ["#..#", "#..#", "...#"]
    assert drawn(Level.load(path, solid=[])) == ["...."] * 3


def test_naming_the_solid_layers_replaces_the_default_and_a_tile_size_scales_all(write):
    exit = '<object name="north exit" x="15" y="5"><point/></object>'
    text = tmx(layer("walls", [1] * 12), layer("Rock"), objects("marks", exit), tileheight=5)
    level = Level.load(write("a.tmx", text), solid="rock", tile=20)
    assert (level.size, dict(level.places)) == ((80, 30), {"north_exit": (30, 10)})
    assert [level.is_solid(point) for point in [(30, 15), (50, 25)]] == [False, True]


def test_offsets_pass_down_from_groups_on_the_grid_and_off_it(write):
    def moved(by):
        inner = layer("walls", [1] + [0] * 11, 'offsetx="4" offsety="10"')
        return Level.load(write("a.tmx", tmx(f'<group offsetx="{by}">', inner, "</group>")))

    assert drawn(moved(16)) == ["....", "..#.", "...."]
    assert [moved(0).is_solid((x, 15)) for x in (3, 5, 13, 15)] == [False, True, True, False]


@pytest.mark.parametrize("is_json", [False, True])
def test_an_infinite_map_ends_with_its_content_and_starts_at_zero(write, is_json):
    chunks = [(-2, -2, [0, 0, 0, 1]), (0, 0, [0, 1, 0, 0]), (64, 0, [0, 0, 0, 0])]
    if is_json:
        parts = [{"x": x, "y": y, "width": 2, "height": 2, "data": ids} for x, y, ids in chunks]
        marks = {"type": "objectgroup", "objects": [{"name": "a", "x": 5, "y": 5, "point": True}]}
        text = tmj({"type": "tilelayer", "name": "walls", "chunks": parts}, marks, infinite=True)
    else:
        parts = [
            f'<chunk x="{x}" y="{y}" width="2" height="2">{packed(i)}</chunk>' for x, y, i in chunks
        ]
        blank = '<layer name="blank"><data encoding="csv"/></layer>'
        marks = objects("", '<object name="a" x="5" y="5"/>')
        text = tmx(
            '<layer name="walls"><data encoding="base64">',
            *parts,
            "</data></layer>",
            blank,
            marks,
            infinite=1,
        )
    level = Level.load(write("a.tmx", text))
    assert (drawn(level), level.places["a"]) == (["#..", "..#"], (15, 15))


@pytest.mark.parametrize(
    ("attributes", "inner", "inside", "outside"),
    [
        ('width="20" height="10"', "", (29, 19), (29, 21)),
        ('width="15" height="5" rotation="90"', "", (6, 24), (12, 12)),
        ('width="20" height="10"', "<ellipse/>", (28, 15), (13, 11)),
        ('width="20" height="10"', "<capsule/>", (14, 10.5), (10.5, 10.5)),
        ("", '<polygon points="0,0 20,0 0,10"/>', (14, 14), (26, 16)),
        ('gid="2147483649" width="20" height="8"', "", (29, 3), (12, 12)),
    ],
)
def test_an_object_on_a_solid_layer_blocks_where_tiled_draws_it(
    write, attributes, inner, inside, outside
):
    shape = f'<object x="10" y="10" {attributes}>{inner}</object>'
    level = Level.load(write("a.tmx", tmx(objects("collision", shape))))
    assert (level.is_solid(inside), level.is_solid(outside)) == (True, False)


def test_a_polyline_is_a_path_unless_its_layer_is_solid(write):
    line = '<object name="{}" x="5" y="5"><polyline points="0,0 10,0 10,20"/></object>'.format
    text = tmx(objects("routes", line("hall")), objects("walls", line("fence")))
    level = Level.load(write("a.tmx", text))
    assert dict(level.paths) == {"hall": ((5, 5), (15, 5), (15, 25))}
    assert level.walls[4:] == [((5, 5), (15, 5)), ((15, 5), (15, 25))]
    assert not level.is_solid((14, 10))


def test_a_templates_tile_is_in_its_own_tileset_and_the_instance_overrides_it(write):
    write("t/own.tsx", f'<tileset objectalignment="center"><tile id="0">{SOLID}</tile></tileset>')
    original = '<object gid="1" width="10" height="10"/>'
    write("t/crate.tx", f'<template><tileset firstgid="1" source="own.tsx"/>{original}</template>')
    first, wide = (
        '<object template="t/crate.tx" x="{}" y="{}" {}/>'.format(*each)
        for each in [(5, 5, ""), (20, 25, 'width="20"')]
    )
    level = Level.load(write("a.tmx", tmx(objects("things", first, wide))))
    assert drawn(level) == ["#...", "....", ".##."]


BOMB = base64.b64encode(zlib.compress(bytes(20_000_000))).decode()
LAUGHS = '<!DOCTYPE map [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><map'
BLANK = packed([0] * 2048 * 2048, "zlib")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (tmx(orientation="isometric"), "a.tmx:2: the map is isometric"),
        (
            tmx(tileset='<tileset firstgid="1" source="gone.tsx"/>'),
            "a.tmx:3: cannot read the tileset",
        ),
        (tmj(tilesets=[{"firstgid": 1, "source": "gone.tsj"}]), "a.tmx:9: cannot read the tileset"),
        (tmx(tileset='<tileset firstgid="1" source="a.tmx"/>'), "a.tmx is not a tileset"),
        (tmx(objects("", '<object template="gone.tx"/>')), "a.tmx:5: cannot read the template"),
        (tmx(layer("ground"), tileset=""), "a.tmx:4: no tileset has the tile 1"),
        (tmx(layer("walls", ROOM[1:])), "a.tmx:4: this layer should have 12 tiles, but has 11"),
        (tmx(layer("walls", ["x", *ROOM[1:]])), "a.tmx:4: 'data' must be tile ids"),
        (tmx(objects("", '<object x="nan"/>')), "a.tmx:5: 'x' must be a number"),
        (tmx(width=100_000, height=100_000), "more than 4,194,304"),
        (tmx(objects("", '<object x="1e9" y="1e9"/>'), infinite=1), "more than 4,194,304"),
        (encoded(BOMB, "zlib"), "should have 12 tiles, but has more"),
        (
            tmj(
                *[json_layer(BLANK, name="", encoding="base64", compression="zlib")] * 9,
                width=2048,
                height=2048,
            ),
            "33,554,432",
        ),
        (encoded(packed(ROOM, "zlib")[:-8], "zlib"), "zlib data is damaged"),
        (encoded(packed(ROOM), "lzma"), "the compression 'lzma' is not known"),
        (tmx().replace("<map", LAUGHS), "XML entities and declarations are not read"),
        (tmx("<group>" * 200), "nested more than 100 deep"),
        ('{"a":' + "[" * 100_000, "nested more than 100 deep"),
        (tmx("<layer>"), "a.tmx:5: this is not sound XML"),
        (tmj()[:-3], "this is not sound JSON"),
        ('{"levels": []}', "this is not a Tiled map"),
        ("<tileset/>", "this is a Tiled tileset, not a map"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_map_is_refused_with_its_place(write, refusal, text, told):
    assert told in refusal(Level.load, write("a.tmx", text))


def test_a_solid_layer_that_the_map_lacks_is_refused(write, refusal):
    path = write("a.tmx", tmx(layer("rocks")))
    assert "no layer 'rock'. Did you mean 'rocks'?" in refusal(Level.load, path, solid=["rock"])
