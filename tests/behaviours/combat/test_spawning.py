import pytest
from click.testing import CliRunner

import bt_ai
from bt_ai.cli.main import main
from support.fights import ENGINES, arena, keys, once

both = pytest.mark.parametrize("engine", ENGINES)
MINION = "params: {power: 1}\nblackboard: {master: none, rank: 0}\nbody: {max_health: 10}"


@both
def test_a_spawn_is_at_its_spawner_on_its_team_with_ids_by_the_spawners(tmp_path, engine):
    item = "{agent: minion.yaml, blackboard: {master: self, rank: self.id * 2}, params: {power: 3}}"
    agents = {"a": once(f"{{spawn: {item}}}"), "b": once("{spawn: minion.yaml}"), "minion": MINION}
    spawn = [
        "a at: [10, 10], body: {team: red}",
        "b at: [20, 20]",
        "a at: [30, 30], body: {team: blue}",
    ]
    sim = arena(tmp_path, agents, spawn, engine=engine)
    sim.step()
    assert [
        (m.position.x, m.team, m.health, m.params["power"], *keys(sim, m.id, "master", "rank"))
        for m in sim.entities("minion")
    ] == [
        (10, "red", 10, 3, sim.entity(1), 2),
        (20, None, 10, 1, None, 0),
        (30, "blue", 10, 3, sim.entity(3), 6),
    ]


@both
def test_one_that_splits_when_killed_does_so_before_the_game_can_end(tmp_path, engine):
    slime = """body: {max_health: 10, radius: 8}
handlers:
  - on: killed
    if: self.radius > 2
    spawn: {agent: slime.yaml, count: 2, ring: 5, body: {radius: self.radius / 2, team: ooze}}
tree: {strike: self}"""
    sim, sizes = (
        arena(tmp_path, {"slime": slime}, ["slime"], "end: count(slime) == 0", engine=engine),
        [],
    )
    while not sim.over:
        sim.step()
        sizes.append([(each.radius, each.team) for each in sim.entities("slime")])
    assert sizes == [[(4, "ooze")] * 2, [(2, "ooze")] * 4, []]


@both
def test_a_thing_with_no_tree_can_be_spawned_with_keys_and_despawned(tmp_path, engine):
    drop = "{spawn: {kind: coin, at: [5, 5], blackboard: {worth: 2 + 3}}}"
    take = "{set: {gold: nearest(coin).worth}}, {despawn: nearest(coin)}, {wait: 1 tick}, despawn"
    sim = arena(
        tmp_path,
        {"a": "blackboard: {gold: 0}\n" + once(drop, "{wait: 1 tick}", take)},
        ["a"],
        engine=engine,
    )
    sim.step(2)
    assert keys(sim, 1, "gold") == 5 and not sim.entities("coin")
    sim.step()
    assert not sim.entities() and "killed" not in sim.metrics


def test_a_ring_stops_at_the_walls(tmp_path):
    agents = {"a": once("{spawn: {agent: minion.yaml, count: 2, ring: 60}}"), "minion": MINION}
    sim = arena(tmp_path, agents, ["a at: [100, 50]"], "walls: [[130, 0, 130, 100]]")
    sim.step()
    assert [m.position.x for m in sim.entities("minion")] == pytest.approx([125, 40], abs=0.01)


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("{count: 2}", "needs either 'agent' or 'kind'"),
        ("minon.yaml", "minon.yaml"),
        ("{agent: minion.yaml, cuont: 2}", "Did you mean 'count'"),
        ("{agent: minion.yaml, blackboard: {rnak: 1}}", "Did you mean 'rank'"),
        ("{agent: minion.yaml, body: {raduis: 1}}", "Did you mean 'radius'"),
        ("{agent: minion.yaml, body: {radius: big}}", "'radius' must be a number"),
        ("{agent: minion.yaml, params: {power: self.id}}", "cannot be an expression"),
    ],
)
def test_a_faulty_item_is_a_located_load_error(tmp_path, item, message):
    with pytest.raises(bt_ai.LoadError, match=message) as raised:
        arena(tmp_path, {"a": f"tree: {{spawn: {item}}}", "minion": MINION}, ["a"])
    assert "a.yaml:3" in str(raised.value)


def test_a_value_that_no_body_can_have_is_an_error_that_names_the_spawner(tmp_path):
    sim = arena(tmp_path, {"a": "tree: {spawn: {kind: coin, body: {radius: 0 - tick}}}"}, ["a"])
    with pytest.raises(
        bt_ai.TickError, match="a 1 could not spawn 'coin' on tick 1: 'radius' must"
    ):
        sim.step()


def test_a_team_in_the_spawned_agents_own_file_wins_over_the_spawners(tmp_path):
    agents = {"a": "body: {team: living}\n" + once("{spawn: b.yaml}"), "b": "body: {team: undead}"}
    sim = arena(tmp_path, agents, ["a"])
    sim.step()
    assert sim.entity(2).team == "undead"


@both
def test_a_range_in_the_body_is_drawn_for_each(tmp_path, engine):
    tree = once("{spawn: {kind: coin, count: 5, body: {radius: 2..4}}}")
    sim = arena(tmp_path, {"a": tree}, ["a"], engine=engine)
    sim.step()
    radii = {coin.radius for coin in sim.entities("coin")}
    assert len(radii) == 5 and 2 <= min(radii) < max(radii) <= 4


@both
def test_a_python_leaf_can_spawn_an_agent_of_the_scenario(tmp_path, engine):
    @bt_ai.action
    def summon(agent):
        return agent.order("spawn", agent="minion.yaml", blackboard={"rank": 3})

    agents = {"a": once("summon"), "minion": MINION}
    sim = arena(tmp_path, agents, ["a", "minion count: 0"], leaves=[summon], engine=engine)
    sim.step()
    assert keys(sim, 2, "rank") == 3


def test_a_key_that_a_tree_gives_at_a_spawn_is_not_reported_as_unwritten(tmp_path):
    agents = {
        "a": once("{spawn: {agent: b.yaml, blackboard: {angry: true}}}"),
        "b": "blackboard: {angry: false}\ntree: {if: angry, wander: }",
    }
    arena(tmp_path, agents, ["a"])
    result = CliRunner().invoke(main, ["check", "--strict", str(tmp_path)])
    assert result.output == "ok: 3 files\n"
