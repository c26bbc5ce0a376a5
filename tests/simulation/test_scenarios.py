import math

import pytest

import bt_ai
from bt_ai.language.scenario.settings import SettingText
from support.worlds import simulate

SHEEP = {"sheep": "params: {calm: 1, mood: meek}\nblackboard: {fed: 0}\ntree: {emit: bleat}"}


def test_entities_are_placed_as_told(tmp_path):
    spawn = """
      - {agent: sheep.yaml, at: [[1, 2], [3, 4]], heading: 90, speed: 5, blackboard: {fed: 7}}
      - {kind: post, count: 4, at: [100, 100], ring: 10}
      - {kind: weed, count: 50, area: [10, 20, 30, 40], body: {radius: 1..2}}
      - {kind: stone, count: 50, spread: 25}"""
    sim = simulate(tmp_path, SHEEP, spawn=spawn)
    sheep = sim.entities("sheep")
    assert [(s.position, s.heading, s.blackboard["fed"]) for s in sheep] == [
        ((1, 2), 90, 7),
        ((3, 4), 90, 7),
    ]
    assert sheep[0].velocity == pytest.approx((0, 5))
    assert [round(post.position.x) for post in sim.entities("post")] == [110, 100, 90, 100]
    assert all(10 <= w.position.x <= 30 and 20 <= w.position.y <= 40 for w in sim.entities("weed"))
    assert len({weed.radius for weed in sim.entities("weed") if 1 <= weed.radius <= 2}) == 50
    assert 20 < max(math.dist(s.position, (500, 400)) for s in sim.entities("stone")) <= 25


def test_set_changes_counts_params_bodies_and_the_room_to_place_in(tmp_path):
    settings = {"sheep.count": 200, "sheep.calm": 2.5, "sheep.radius": 9, "world.size": (5000, 10)}
    flock = simulate(tmp_path, SHEEP, set=settings).entities("sheep")
    assert (len(flock), flock[0].params["calm"], flock[0].radius) == (200, 2.5, 9)
    assert max(s.position.x for s in flock) > 4000 and max(s.position.y for s in flock) < 10


def test_a_kinds_setting_reaches_its_variants_and_a_variants_own_wins():
    sim = bt_ai.Simulation.load("ripoff", set={"ace.attack_radius": 5, "tank.attack_radius": 90})
    radii = [sim.spawn(name).params["attack_radius"] for name in ("tank", "plodder", "ace")]
    assert radii == [90, 90, 5]
    assert sim.entities("tank")[-1].kind == "tank"


@pytest.mark.parametrize(("typed", "value"), [("1e3", 1000), ("010", 10), ("250ms", 0.25)])
def test_a_typed_setting_follows_the_rules_for_files(tmp_path, typed, value):
    sim = simulate(
        tmp_path, SHEEP, set={"sheep.calm": SettingText(typed), "sheep.mood": SettingText("off")}
    )
    assert dict(sim.entity(1).params) == {"calm": value, "mood": "off"}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"sheep.clam": 1}, "'sheep.calm'"),
        ({"shep.count": 1}, "'sheep.count'"),
        ({"sheep.calm": SettingText("1,5")}, "1.5"),
        ({"sheep.calm": "high"}, "Give it a number"),
        ({"sheep.count": -1}, "at least 0"),
        ({"sheep.count": 1.5}, "whole"),
        ({"world.size": 5}, r"\[width, height\]"),
    ],
)
def test_a_bad_setting_is_refused_with_the_fix(tmp_path, settings, words):
    with pytest.raises(bt_ai.LoadError, match=words) as raised:
        simulate(tmp_path, SHEEP, set=settings)
    assert str(raised.value).startswith(f"setting {next(iter(settings))}: error: ")


@pytest.mark.parametrize(
    ("scenario", "spawn", "words"),
    [
        ("world: {edges: wraps}", None, "'wrap'"),
        ("world: {size: [0, 5]}", None, "no room"),
        ("rules: {gravity: 1}", None, "unknown rule"),
        ("end: distance(sheep) < 3", None, r"count\(KIND, within"),
        ("", "[{kind: pen, radius: 70}]", "body: {radius"),
        ("", "[{kind: pen, body: {speed: 70}}]", "'max_speed'"),
        ("", "[{kind: pen, look: {color: wite}}]", "'white'"),
        ("walls: [[1, 2, 3]]", None, "x1, y1, x2, y2"),
        ("end: {when: count(shep) == 0}", None, "Did you mean 'sheep'"),
        ("", "[{agent: sheep}]", "sheep.yaml"),
        ("", "[{agent: goat.yaml}]", "cannot read"),
        ("", "[{count: 3}]", "either 'agent' or 'kind'"),
        ("", "[{agent: sheep.yaml, cuont: 3}]", "'count'"),
        ("", "[{agent: sheep.yaml, params: {clam: 3}}]", "'calm'"),
    ],
)
def test_a_slip_in_a_scenario_is_located(tmp_path, scenario, spawn, words):
    with pytest.raises(bt_ai.LoadError, match=words) as raised:
        simulate(tmp_path, SHEEP, scenario, spawn=spawn)
    assert [fault.at.line for fault in raised.value.diagnostics] == [4 if spawn else 3]


@pytest.mark.parametrize(
    ("end", "ticks"), [("{after: 1.1s}", 11), ("{when: metric(bleat) >= 3}", 3), ("{}", 50)]
)
def test_a_run_stops_at_its_end(tmp_path, end, ticks):
    sim = simulate(tmp_path, SHEEP, f"end: {end}")
    sim.step(50)
    assert (sim.tick, sim.over) == (ticks, ticks < 50)


def test_only_the_latest_events_are_kept_but_all_are_counted(tmp_path):
    sim = simulate(tmp_path, SHEEP, count=1000, engine="crowd")
    sim.step(50)
    assert (len(sim.events), sim.events[-1].tick, sim.metrics["bleat"]) == (20_000, 50, 50_000)


def test_a_reload_changes_what_was_edited_and_keeps_the_rest(tmp_path):
    sim = simulate(tmp_path, SHEEP)
    sheep, path = sim.entity(1), tmp_path / "sheep.yaml"
    sheep.blackboard["fed"], place = 3, sheep.position
    path.write_text(
        path.read_text("utf-8").replace("calm: 1", "calm: 2") + "\nbody: {radius: 8}", "utf-8"
    )
    sim.reload()
    path.write_text("agent: sheep\ntree: nonsense", encoding="utf-8")
    with pytest.raises(bt_ai.LoadError):
        sim.reload()
    sim.step()
    assert (sheep.params["calm"], sheep.radius, sheep.blackboard["fed"]) == (2, 8, 3)
    assert (sheep.position, sim.metrics["bleat"]) == (place, 1)


def test_unknown_names_are_refused_with_the_likely_one():
    with pytest.raises(bt_ai.UsageError, match="'ripoff'"):
        bt_ai.Simulation.load("ripof")
    with pytest.raises(bt_ai.UsageError, match="'tank'"):
        bt_ai.Simulation.load("ripoff").entities("tanks")
    with pytest.raises(bt_ai.UsageError, match="'crowd'"):
        bt_ai.Simulation.load("ripoff", engine="crowds")


@pytest.mark.parametrize("name", ["Tank", "tank."])
def test_an_agent_named_almost_as_a_packs_kind_is_refused(tmp_path, name):
    with pytest.raises(bt_ai.LoadError, match=r"yaml:1:8: .*Write 'tank'"):
        simulate(tmp_path, {name: "uses: [ripoff]\ntree: idle"})


@pytest.mark.parametrize("which", ["within=30, of=(100, 0)", "branch=rest"])
def test_a_run_can_end_when_all_are_in_a_place_or_a_branch(tmp_path, which):
    tree = "{selector: [{name: rest, while: 'distance((100, 0)) <= 30', idle: }, {seek: [100, 0]}]}"
    spawn = "[{agent: a.yaml, at: [[0, 0], [80, 0]], look: {color: white}}]"
    end = f"end: count(a, {which}) == count(a)"
    sim = simulate(tmp_path, {"a": f"uses: steering\ntree: {tree}"}, end, spawn=spawn)
    sim.step(100)
    assert sim.over and 70 <= sim.entity(1).position.x <= 90


def test_a_folder_stands_for_its_scenario_and_wins_over_a_bundled_name(tmp_path, monkeypatch):
    (tmp_path / "ripoff").mkdir()
    simulate(tmp_path / "ripoff", SHEEP, "shared: {herd: 4, name: flock}")
    monkeypatch.chdir(tmp_path)
    assert bt_ai.Simulation.load("ripoff").metrics == {"shared.herd": 4}


def test_a_rule_that_breaks_a_packs_system_is_told_with_the_systems_name():
    with pytest.raises(bt_ai.TickError, match="the system 'begin' failed on tick 0"):
        bt_ai.Simulation.load("ripoff", set={"rules.wave_size": math.inf})
