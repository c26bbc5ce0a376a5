"""Fields of other entities, queries, groups and their explanations, on both engines."""

import json
import math
from contextlib import closing

import numpy as np
import pytest

import bt_ai
from bt_ai.capture.buffer import recording_to
from bt_ai.frames.explain import why_at
from bt_ai.packs import Column, Entities, Explained, Flags, Pack
from bt_ai.recording.store import Recording
from bt_ai.render.candidates import candidates_of
from bt_ai.simulation.simulation import run_of
from support.worlds import simulate

pytestmark = pytest.mark.parametrize("engine", ["py_trees", "crowd"])
pack = Pack("sides", columns=[Column("side", 0, body=True)])


@pack.group(by="side")
def allies(world, side):
    return world["side"] == side


@pack.group(by="side")
def enemies(world, side):
    return (world["side"] != side) & (world["side"] >= 0)


@pack.sense
def spots(world, rows, target: Entities) -> Flags:
    names, apart = world.names(target), world.positions_of(target)[:, 0] - world.position[rows, 0]
    return Explained(apart < 15, lambda n: f"{names(n)} was {apart[n]:g} to the right")


@bt_ai.sense
def doubled(agent, number):
    return 2 * number


# id, x, side, hp. All stand on one line, and the first is the one that is asked.
SQUAD = [(1, 100, 0, 50), (2, 110, 0, 92), (3, 130, 0, 95), (4, 160, 0, 92), (5, 80, 1, 10)]


def squad(folder, engine, lines, scenario="", tree="idle"):
    spawn = [
        {"agent": "man.yaml", "at": [x, 0], "body": {"side": side}, "blackboard": {"hp": hp}}
        for _, x, side, hp in SQUAD
    ]
    spawn.append({"kind": "store", "at": [500, 0], "body": {"side": -1}, "blackboard": {"wood": 7}})
    head = "uses: [steering]\nparams: {rank: 3, prey: store, posts: [[0, 0], [90, 0], [400, 0]]}"
    text = f"{head}\nblackboard: {{hp: 0, nobody: none}}\n{lines}\ntree: {tree}"
    options = {"spawn": json.dumps(spawn), "engine": engine, "leaves": [pack, doubled]}
    return simulate(folder, {"man": text}, scenario, **options)


def remembering(**expressions):
    return f"remember: {json.dumps(expressions)}"


def ids(value):
    return list(map(ids, value)) if isinstance(value, list) else getattr(value, "id", value)


VALUES = {
    "best(man)": 2,
    "best(man, lowest=it.hp)": 5,
    "best(allies, lowest=it.hp)": 2,
    "best(allies, highest=it.hp)": 3,
    "best(allies, where=it.hp < 80)": None,
    "best(allies, where=it.hp < 93 and distance(it) > 10)": 4,
    "best(man, within=hp - 30, highest=distance(it))": 5,
    "best(man, lowest=doubled(it.hp) + hp).hp": 10,
    "best(man, highest=count(allies, where=it.hp > 0) + it.id)": 5,
    "best(man, highest=best([it], lowest=0).hp)": 3,
    "best(prey)": 6,
    "best(posts)": [90, 0],
    "best(posts, highest=it.x, within=200)": [90, 0],
    "best([3, 1, 2])": 3,
    "best([none, 3, 1, 2], lowest=it)": 1,
    "best(man, lowest=nobody.hp)": None,
    "best(ring(self.position, 10, 4), highest=it.y)": (100, 10),
    "best(ring(nearest(enemies), 10, 4))": (90, 0),
    "best(ring(nobody, 10, 4))": None,
    "best(select(man, where=it.hp > 90), highest=it.id)": 4,
    "select(allies, within=30)": [2, 3],
    "select(nobody)": [],
    "count(man, where=it.hp == 92)": 2,
    "count(man, 30, where=it.hp > 0, up_to=2)": 2,
    "count(posts)": 3,
    "count(enemies) + 10 * count(allies, within=40)": 21,
    "nearest(enemies)": 5,
    "nearest(prey).wood": 7,
    "nearest(man).rank": 3,
    "nearest(man).position.x": 110,
    "nearest(man).kind": "man",
    "nearest(store).radius": 5,
    "nobody.hp": None,
    "nobody.hp == none": True,
    "[nobody.hp < 1, nobody.hp >= 1, 1 > nobody.hp / 2, 1 in nobody.hp]": [False] * 4,
    "[floor(hp / -20), round(hp / 20), int(hp / -20), round(hp / 3, 1)]": [-3, 2, -2, 16.7],
    "[sqrt(hp - 1), sin(hp + 130), cos(hp + 130), atan2(hp, 0)]": [7, 0, -1, 90],
    "append(without([1, 2, 1], 1), hp)": [2, 50],
    "[pick([hp]), pick([])]": [50, None],
    "dt * 10": 1,
    "places.exit + paths.hall[1]": (31, 42),
}


def test_expressions_have_these_values(tmp_path, engine):
    scenario = "places: {exit: [1, 2]}\npaths: {hall: [[0, 0], [30, 40]]}"
    keys = {f"v{n}": text for n, text in enumerate(VALUES)}
    sim = squad(tmp_path, engine, remembering(**keys), scenario)
    sim.step()
    assert {text: ids(sim.entity(1).blackboard[key]) for key, text in keys.items()} == VALUES


def test_a_field_is_as_it_stood_before_anyones_remember(tmp_path, engine):
    sim = squad(tmp_path, engine, remembering(hp="hp + 1", saw="nearest(man).hp"))
    sim.step(2)
    assert [man.blackboard["saw"] for man in sim.entities("man")] == [93, 51, 93, 96, 51]


def test_each_item_of_a_query_has_its_own_draw(tmp_path, engine):
    sim, chosen = squad(tmp_path, engine, remembering(any="best(man, lowest=random())")), set()
    for _ in range(30):
        sim.step()
        chosen.add(sim.entity(1).blackboard["any"].id)
    assert chosen == {2, 3, 4, 5}


def test_a_kind_wins_over_a_key_and_a_users_name_over_a_new_word(tmp_path, engine):
    keys = {"store": "nearest(store)", "n": "count(store)", "dt": "7", "it": "8", "sum": "dt + it"}
    sim = squad(tmp_path, engine, remembering(**keys))
    sim.step(2)
    assert [ids(sim.entity(1).blackboard[key]) for key in ("store", "n", "sum")] == [6, 1, 15]


def test_the_end_can_count_with_a_filter(tmp_path, engine):
    end = "end: {when: 'count(man, within=35, of=(100, 0), where=it.hp > 94) == 3'}"
    sim = squad(tmp_path, engine, remembering(hp="hp + 1"), end)
    sim.step(100)
    assert sim.tick == 45


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("nearest(store).hp", "store has no 'hp'"),
        ("best(man, lowest=it.hpp)", "man has no 'hpp'.*Did you mean 'hp'"),
        ("best(enemies).mana", "no entity has 'mana'"),
        ("it.hp + hp", "'it' is outside a query"),
        ("best(man, within=it.hp)", "'it' is outside a query"),
        ("best(man, lowst=1)", "Did you mean 'lowest'"),
        ("best(man, lowest=1, highest=2)", "both"),
        ("places.exti + (1, 1)", "no places.exti"),
        ("ring(self, 1, 5000)", "up to 1,000"),
        ("best(man, lowest=count(man, where=best(man, lowest=1)))", "nested more than 2"),
    ],
)
def test_mistakes_are_located_at_load(tmp_path, engine, expression, message):
    with pytest.raises(bt_ai.LoadError, match=f"(?s)man.yaml:5:.*{message}"):
        squad(tmp_path, engine, remembering(x=expression))


def test_only_the_agent_that_meets_a_missing_field_fails(tmp_path, engine):
    lines = remembering(x="nobody.wood", done="true")
    sim = squad(tmp_path, engine, lines)
    sim.entity(1).blackboard["nobody"] = sim.entity(6)
    sim.entity(2).blackboard["nobody"] = sim.entity(3)
    with pytest.raises(bt_ai.TickError, match=r"man 2 failed.*man 3 has no 'wood'"):
        sim.step()
    assert [man.blackboard["done"] for man in sim.entities("man")][:3] == [True, None, True]


def test_a_query_over_too_many_items_is_an_error(tmp_path, engine):
    sim = squad(tmp_path, engine, remembering(x="best(nobody, lowest=it)"))
    sim.entity(1).blackboard["nobody"] = np.arange(100_001).tolist()
    with pytest.raises(bt_ai.TickError, match="100,001 items, and may have 100,000"):
        sim.step()


def test_the_square_root_of_a_negative_number_is_nan(tmp_path, engine):
    sim = squad(tmp_path, engine, remembering(x="sqrt(-hp)"))
    sim.step()
    assert math.isnan(sim.entity(1).blackboard["x"])


def recorded_step(sim, folder):
    with recording_to(run_of(sim), folder / "run.btr"):
        sim.step()
    with closing(Recording(folder / "run.btr")) as recording:
        return list(recording.history.frames())[-1]


MEMORY = remembering(
    patient="best(allies, where=it.hp < 80, lowest=it.hp)",
    weak="best(allies, lowest=it.hp)",
    gap="distance(weak) - self.radius",
    afraid="gap < 3 or hp < 5",
    last="position_of(weak) if hp < 5 else last",
)
NO_PATIENT = "of 3 allies, none had it.hp < 80 (the lowest was 92)"
WEAK = "weak was man 2: of 3 allies, man 2 had the lowest it.hp (92)"
REASONS = {
    "{check: patient}": f"patient was none: {NO_PATIENT}",
    "{seek: patient}": f"patient was nobody: {NO_PATIENT}",
    "{check: patient.hp > 3}": f"patient.hp was none, not above 3; patient was none: {NO_PATIENT}",
    "{check: afraid}": (
        "afraid was false: gap was 5, not below 3, and hp was 50, not below 5; gap was 5, from "
        f"distance(weak) - self.radius, where distance(weak) was 10, and self.radius was 5; {WEAK}"
    ),
    "{check: last}": "last was none, unchanged, as hp was 50, not below 5",
    "{sequence: [{set: {weak: none}}, {check: weak}]}": "check failed: weak was none",
    "{spots: nearest(store)}": "spots(nearest(store)) was false: store 6 was 400 to the right",
    "{check: spots(weak)}": f"spots(weak) was true: man 2 was 10 to the right; {WEAK}",
    "{check: 'best(man, where=it.hp > 90 and it.id > 4)'}": (
        "best(man, where=it.hp > 90 and it.id > 4) was none: of 4 of the kind man, "
        "1 failed it.hp > 90 (the highest was 10), and 3 failed it.id > 4 (the highest was 4)"
    ),
    "{set: {nobody: 'best(enemies, within=5)'}}": "for nobody, there were no enemies within 5",
}


@pytest.mark.parametrize("node", REASONS)
def test_why_goes_on_to_the_causes_live_and_from_a_recording(tmp_path, engine, node):
    sim = squad(tmp_path, engine, MEMORY, tree=f"{{name: asked, {node[1:]}")
    frame = recorded_step(sim, tmp_path)
    assert sim.entity(1).why("asked").partition(": ")[2] == f"{REASONS[node]} (man.yaml:6)"
    assert why_at(frame, 1, "asked") == sim.entity(1).why("asked")


def test_a_frame_has_a_querys_candidates_with_their_scores(tmp_path, engine):
    lines = remembering(x="best(man, where=it.hp < 95, highest=it.hp - it.id)")
    frame = recorded_step(squad(tmp_path, engine, lines), tmp_path)
    assert {each.position[0]: (each.outcome, each.score) for each in candidates_of(frame, 1)} == {
        110: ("best", "90"),
        130: ("turned down", "95"),
        160: ("candidate", "88"),
        80: ("candidate", "5"),
    }
