"""Levels in scenarios: legends, places, placement and reloading."""

import json
import textwrap
from pathlib import Path

import pytest

import bt_ai
from bt_ai.authoring.editing.params import with_params
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.simulation.simulation import run_of
from support import manual
from support.tiled import layer, objects, tmx

ENGINES = pytest.mark.parametrize("engine", ["py_trees", "crowd"])
GUARD = """agent: guard
uses: [steering]
params: {sight: 10, route: [], mood: calm, post: [0, 0]}
blackboard: {steps: 0}
tree: {set: {steps: steps + 1}}
"""
ROOM = ["#####", "#G.$#", "#.#G#", "#####"]
LEGEND = "{G: guard.yaml, $: jewel}"


@pytest.fixture
def scenario(write):
    write("guard.yaml", GUARD)

    def scenario(level=ROOM, legend=LEGEND, more=""):
        """A plan's first row is on line 5."""
        if isinstance(level, str):
            source = f"file: {write('level.tmx', level).name}\n"
        else:
            source = "plan: |\n" + textwrap.indent("\n".join(level) + "\n", "    ")
        return write(
            "s.yaml", f"scenario: s\nmap:\n  tile: 10\n  {source}  legend: {legend}\n{more}"
        )

    return scenario


def standing(sim):
    return [(entity.kind, *entity.position) for entity in sim.entities()]


def test_the_map_sets_the_size_and_each_mark_stands_at_its_tiles_centre(scenario):
    sim = bt_ai.Simulation.load(scenario(legend='{G: guard.yaml, $: jewel, .: dot, "@": ghost}'))
    assert standing(sim) == [
        ("guard", 15, 15), ("guard", 35, 25), ("jewel", 35, 15), ("dot", 25, 15), ("dot", 15, 25),
    ]  # fmt: skip
    assert (run_of(sim).world.size.tolist(), sim.entities("ghost")) == ([50, 40], [])


@ENGINES
def test_tiles_and_the_border_stop_a_body(scenario, write, engine):
    write(
        "runner.yaml", "agent: runner\nuses: [steering]\nbody: {radius: 2}\ntree: {seek: [99, 5]}"
    )
    sim = bt_ai.Simulation.load(scenario(["R.#.R."], "{R: runner.yaml}"), engine=engine)
    sim.step(60)
    assert [entity.position[0] for entity in sim.entities()] == pytest.approx([18, 58], abs=0.1)


@pytest.mark.parametrize("where", ["", "area: [0, 0, 35, 40],", "at: [25, 25], spread: 20,"])
def test_random_placement_keeps_bodies_clear_of_the_walls(scenario, where):
    more = f"spawn: [{{kind: coin, count: 300, {where} body: {{radius: 2}}}}]"
    sim, level = bt_ai.Simulation.load(scenario(more=more)), bt_ai.Level.from_rows(ROOM, tile=10)
    points = [coin.position for coin in sim.entities("coin")]
    corners = [(x + dx, y + dy) for x, y in points for dx in (-2, 2) for dy in (-2, 2)]
    assert not any(map(level.is_solid, corners))
    assert len(set(map(tuple, points))) > 200


def test_random_placement_finds_the_one_tile_of_floor(scenario):
    rows = ["#" * 60] * 60 + ["#." + "#" * 58]
    sim = bt_ai.Simulation.load(scenario(rows, "{}", "spawn: [{agent: guard.yaml, count: 3}]"))
    sim.spawn("guard")
    assert standing(sim) == [("guard", 15, 605)] * 4
    with pytest.raises(bt_ai.UsageError, match="inside a wall"):
        sim.spawn("guard", at=(5, 5))


def test_places_and_paths_can_be_given_to_params_keys_and_at(scenario):
    more = """places: {gate: [25, 15]}
paths: {hall: [places.exit, [15, 25]]}
shared: {goal: places.gate}
spawn: [{kind: lamp, at: paths.hall}]"""
    legend = "{G: {agent: guard.yaml, params: {route: paths.hall, post: places.gate}},"
    legend += " $: {place: exit}}"
    sim = bt_ai.Simulation.load(scenario(legend=legend, more=more))
    params = sim.entity(1).params
    assert (list(params["route"]), params["post"]) == ([(35, 15), (15, 25)], (25, 15))
    assert standing(sim)[2:] == [("lamp", 35, 15), ("lamp", 15, 25)]
    assert sim.shared["goal"] == (25, 15)


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"legend": "{G: guard.yaml}"}, "s.yaml:6: '$' is not in the legend"),
        ({"legend": '{G: a, $: b, "#": c}'}, "'#' is solid"),
        ({"legend": "{G: a, $: b, GG: c}"}, "'GG' cannot be a mark"),
        ({"legend": "{G: {kind: a, at: [1, 1]}, $: b}"}, "The map says where"),
        (
            {"legend": "{G: {place: a}, $: b}"},
            "s.yaml:7: the place 'a' needs one 'G' in the map, not 2",
        ),
        ({"level": [" ###", "#..#"]}, "s.yaml:6: this row is indented less than the first"),
        (
            {"more": "spawn: [{kind: a, at: [25, 25]}]"},
            "s.yaml:10: 'a' would start inside a wall, at (25, 25)",
        ),
        ({"more": "spawn: [{kind: a, at: [99, 0]}]"}, "would start outside the level"),
        ({"more": "spawn: [{kind: a, at: [15, 15], ring: 10, count: 2}]"}, "at (5, 15)"),
        ({"more": "spawn: [{kind: a, area: [0, 0, 50, 9]}]"}, "an area that has no floor"),
        (
            {"more": "places: {gate: [15, 15]}\nspawn: [{kind: a, at: places.gat}]"},
            "Did you mean 'places.gate'?",
        ),
        ({"more": "world: {size: [9, 9]}"}, "the map sets the world's size"),
        ({"more": "world: {edges: wrap}"}, "cannot wrap"),
        ({"more": "solid: [x]"}, "Indent it under 'map:'"),
        (
            {"level": tmx(layer("walls"), objects("", '<object type="G" x="5" y="5"/>'))},
            "level.tmx:6: 'guard' would start inside a wall",
        ),
    ],
)
def test_a_slip_in_a_map_gets_one_located_error(scenario, refusal, change, told):
    assert told in refusal(bt_ai.Simulation.load, scenario(**change))


@pytest.mark.parametrize("opening", ["", ">"])
def test_a_plan_without_its_bar_is_refused(scenario, write, refusal, opening):
    text = scenario().read_text(encoding="utf-8").replace("|", opening)
    assert "Write 'plan: |'" in refusal(bt_ai.Simulation.load, write("s.yaml", text))


def test_an_objects_properties_set_what_has_their_name_and_the_rest_is_listed(scenario, write):
    def given(**values):
        rows = (f'<property name="{k}" type="{t}" value="{v}"/>' for k, (t, v) in values.items())
        return f"<properties>{''.join(rows)}</properties>"

    template = given(sight=("int", 50), mood=("string", "3 cups"))
    write(
        "guard.tx",
        f'<template><object class="guard" width="4" height="6">{template}</object></template>',
    )
    own = given(sight=("string", 70), route=("object", 9), steps=("int", 5), radius=("float", 1.5))
    misspelt = given(post=("string", "gate"), sigth=("int", 1))
    things = objects(
        "things",
        '<object template="guard.tx" x="10" y="10"/>',
        f'<object template="guard.tx" x="20" y="20" rotation="90">{own}</object>',
        f'<object name="guard" x="1" y="2">{misspelt}</object>',
        '<object id="9" x="1" y="1"><polyline points="0,0 5,0"/></object>',
        '<object name="gate" x="7" y="8"><point/></object>',
        '<object type="gaurd" x="7" y="8"/>',
    )
    sim = bt_ai.Simulation.load(scenario(tmx(things, layer("grass")), "{guard: guard.yaml}"))
    first, second, third = sim.entities("guard")
    assert standing(sim) == [("guard", 12, 13), ("guard", 17, 22), ("guard", 1, 2)]
    assert [guard.params["sight"] for guard in (first, second, third)] == [50, 70, 10]
    assert (second.params["mood"], list(second.params["route"])) == ("3 cups", [(1, 1), (6, 1)])
    assert (second.blackboard["steps"], second.radius, second.heading) == (5, 1.5, 90)
    assert third.params["post"] == (7, 8)
    assert [(w.at.line, w.message, w.fix[:20]) for w in run_of(sim).spec.warnings] == [
        (7, "the property 'sigth' is ignored", "Did you mean 'sight'"),
        (10, "the point of class 'gaurd' is ignored", "Did you mean 'guard'"),
        (12, "the tile layer 'grass' is ignored", "If its tiles should "),
    ]


@ENGINES
def test_a_reload_follows_the_edited_level_and_keeps_all_else(scenario, engine):
    sim = bt_ai.Simulation.load(scenario(), engine=engine)
    sim.step(3)
    sim.restore(json.loads(json.dumps(sim.snapshot())))
    sim.entity(1).position = (25, 12)
    scenario(["######", "#G#.$#", "#.#..#", "######"])
    sim.reload()
    assert standing(sim) == [("guard", 15, 15), ("jewel", 45, 15)]
    assert (sim.entity(1).blackboard["steps"], run_of(sim).world.size.tolist()) == (3, [60, 40])
    scenario()
    sim.reload()
    assert standing(sim) == [("guard", 15, 15), ("guard", 35, 25), ("jewel", 35, 15)]


def save_params(spec, tuned):
    texts, _ = with_params(spec, tuned, lambda file: YamlText(spec.sources[file], file))
    for file, text in texts.items():
        Path(file).write_text(text, encoding="utf-8")


def test_a_tuned_param_is_saved_where_its_item_has_it_unless_tiled_set_it(scenario):
    more = "spawn: [{agent: guard.yaml}, {agent: guard.yaml, params: {sight: 30}}]"
    path = scenario(legend="{G: {agent: guard.yaml, params: {sight: 20}}, $: jewel}", more=more)
    tuned = {"guard": {"sight": 21, "mood": "grim"}, "guard#2": {"sight": 11, "mood": "calm"}}
    save_params(run_of(bt_ai.Simulation.load(path)).spec, tuned | {"guard#3": {"sight": 30}})
    saved = [
        (g.params["sight"], g.params["mood"]) for g in bt_ai.Simulation.load(path).entities("guard")
    ]
    assert saved == [(21, "grim"), (21, "grim"), (11, "grim"), (30, "grim")]
    given = '<properties><property name="sight" value="5"/></properties>'
    path = scenario(tmx(objects("", f'<object type="G" x="5" y="5">{given}</object>')))
    with pytest.raises(bt_ai.Error, match=r"level\.tmx:5 sets it"):
        save_params(run_of(bt_ai.Simulation.load(path)).spec, {"guard": {"sight": 6}})


@ENGINES
def test_an_agents_own_param_may_name_a_path_that_only_its_scenario_has(scenario, write, engine):
    text = "agent: a\nuses: [steering]\nparams: {route: paths.hall}\ntree: {follow_path: route}"
    assert bt_ai.load(write("a.yaml", text)).name == "a"
    path = scenario(["A...."], "{A: a.yaml}", "paths: {hall: [[25, 5], [45, 5]]}")
    sim = bt_ai.Simulation.load(path, engine=engine)
    sim.step(30)
    assert sim.entity(1).position[0] > 25


def test_the_page_on_levels_runs_as_written(write):
    page = Path(__file__).parents[2] / "docs" / "levels.md"
    for block in manual.blocks(page):
        if block.language == "yaml":
            path = write(block.text.splitlines()[0].removeprefix("# "), block.text)
        elif block.language == "python":
            exec(block.text, {})
    sim = bt_ai.Simulation.load(path)
    sim.step(200)
    assert sim.entities("guard")[0].position == pytest.approx((60, 140), abs=5)
