"""A Group: what its brains share, and how it is saved and reloaded."""

import gc
import json
import os
import subprocess
import sys
import weakref
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

import bt_ai
from bt_ai.recording import store


class Sprite:
    def __init__(self, x=0, **attributes):
        self.position = (x, 0)
        vars(self).update(attributes)


def tree(text, name="a", **options):
    return bt_ai.loads(f"agent: {name}\n{text}", **options)


def filled(text, agents, group=None, **options):
    group, loaded = bt_ai.Group(seed=1) if group is None else group, tree(text)
    agents = [Sprite(10 * n) for n in range(agents)] if isinstance(agents, int) else agents
    return group, [group.add(loaded, agent, **options) for agent in agents]


def step(group, ticks=1):
    for _ in range(ticks):
        group.tick(0.1)


def values(brains, key):
    return [brain.blackboard[key] for brain in brains]


def firing(group):
    return [brain.id for brain in group if brain.branch == "fire"]


GUNS = "tree: {selector: [{name: fire, slot: gun, max: 2, do: {wait: 2 ticks}}, idle]}"
PER = """
blackboard: {others: 0}
remember: {others: "holders(gun, self.target)"}
tree: {selector: [{name: fire, slot: gun, max: 1, per: self.target, do: idle}, idle]}
"""
LISTEN = """
blackboard: {got: []}
handlers: [{on: hi, set: {got: "append(got, message.value)"}}]
"""


def test_a_slot_admits_its_limit_and_then_those_who_have_waited_longest():
    group, _ = filled(GUNS, 5)
    turns = []
    for _ in range(8):
        step(group)
        turns.append(firing(group))
    assert turns == [[], *[[1, 2]] * 3, *[[3, 4]] * 3, [1, 5]]


def test_a_removed_or_stopped_holder_frees_its_slot():
    group, brains = filled(GUNS, 4)
    step(group, 2)
    group.remove(brains[0])
    brains[1].stop()
    step(group, 2)
    assert firing(group) == [3, 4]


def test_per_counts_each_of_the_games_objects_apart_and_holders_counts_the_others():
    one, two = SimpleNamespace(), SimpleNamespace()  # equal, and yet two targets
    group, brains = filled(PER, [Sprite(target=each) for each in (one, one, two, one)])
    step(group, 2)
    assert (firing(group), values(brains, "others")) == ([1, 3], [2, 2, 0, 2])


def test_messages_arrive_in_the_next_tick_by_sender_and_then_in_tree_order():
    text = "tree: {once: {sequence: [{send: {message: hi, value: self.n}}, "
    text += "{send: {message: hi, value: -self.n}}]}}"
    group, brains = filled(LISTEN + text, [Sprite(n=n) for n in (1, 2, 3)])
    step(group)
    assert values(brains, "got") == [[], [], []]
    brains[1].send("hi", "game")
    step(group)
    assert values(brains, "got") == [[2, -2, 3, -3], ["game", 1, -1, 3, -3], [1, -1, 2, -2]]


def test_within_and_the_position_of_a_message_are_as_they_were_before_anyone_moved():
    @bt_ai.action
    def leap(agent):
        agent.x += 1000

    group = bt_ai.Group()
    text = "tree: {once: {sequence: [leap, {send: {message: hi, to: ear, within: 15}}]}}"
    group.add(tree(text, leaves=[leap]), SimpleNamespace(x=0, y=0))
    listen = "blackboard: {at: }\nhandlers: [{on: hi, set: {at: message.position}}]\ntree: idle"
    ears = [group.add(tree(listen, "ear"), SimpleNamespace(pos=(x, 0))) for x in (15, 16, 1000)]
    other = group.add(tree(listen, "other"), Sprite(1))
    step(group, 2)
    assert values([*ears, other], "at") == [(0, 0), None, None, None]


def test_within_without_positions_says_how_to_give_them():
    text = LISTEN + "tree: {send: {message: hi, within: 5}}"
    with pytest.raises(bt_ai.TickError, match="position= function"):
        step(filled(text, [object(), object()])[0])
    group, brains = filled(text, [[0, 0], [3, 0], [9, 0]], bt_ai.Group(position=tuple))
    step(group, 2)
    assert values(brains, "got") == [[None], [None], []]


@pytest.mark.parametrize("make", [Sprite, dict, lambda: None])
def test_a_reply_reaches_the_sender_whatever_its_agent_is(make):
    text = LISTEN.replace("}]", "}, {on: ask, send: {message: hi, to: message.sender, value: 7}}]")
    group, brains = filled(text + "tree: {once: {send: ask}}", [make(), make(), make()])
    step(group, 3)
    assert values(brains, "got") == [[7, 7]] * 3


def test_a_brain_with_no_agent_can_send_to_itself():
    text = LISTEN + "tree: {once: {send: {message: hi, to: self, value: 1}}}"
    (group, brains), lone = filled(text, [None, None]), tree(text).brain()
    step(group, 2)
    step(lone, 2)
    assert values([*brains, lone], "got") == [[1]] * 3


def test_the_game_can_send_to_all_who_are_near_something():
    group, brains = filled(LISTEN + "tree: idle", 3)
    group.send("hi", 1, Sprite(25), within=15)
    group.send("hi", 2, brains[2].agent)
    step(group)
    assert values(brains, "got") == [[2], [1, 2], [1]]


def test_shared_writes_wait_for_the_tick_to_end_and_additions_follow_them():
    text = """
shared: {gold: 0, who: 0}
blackboard: {saw: 0, gifts: 0}
tree:
  sequence:
    - set: {saw: shared.who, shared.who: self.n}
    - add: {shared.gold: self.n}
    - add: {to: "best(a, highest=it.n)", gifts: 1}
"""
    group, brains = filled(text, [Sprite(n=n) for n in (5, 6, 7)])
    step(group)
    assert (group.shared, values(brains, "saw")) == ({"gold": 18, "who": 5}, [0, 0, 0])
    assert values(brains, "gifts") == [0, 1, 2]


def test_queries_see_others_attributes_and_their_keys_as_the_tick_began():
    text = """
blackboard: {n: 0, near: , friends: 0, ahead: 0}
remember:
  n: n + 1
  near: best(a, where=it.hp < 50)
  friends: len(select(allies))
  ahead: count(a, where=it.n >= n)
tree: idle
"""
    sprites = [Sprite(0, hp=10, team="x"), Sprite(9, hp=90, team="x"), Sprite(10, hp=10, team="y")]
    group, brains = filled(text, sprites)
    step(group, 2)
    assert values(brains, "near") == [sprites[2], sprites[2], sprites[0]]
    assert (values(brains, "friends"), values(brains, "ahead")) == ([1, 1, 0], [0, 0, 0])


def test_each_brain_draws_its_own_numbers_which_the_seed_decides():
    def draws(seed):
        group, brains = filled(
            "blackboard: {x: 0}\ntree: {set: {x: random()}}", 9, bt_ai.Group(seed)
        )
        step(group)
        return values(brains, "x")

    assert draws(1) == draws(1)
    assert len({*draws(1), *draws(2)}) == 18


def test_thinking_is_staggered_and_loses_neither_time_nor_messages():
    text = LISTEN.replace("{got", "{spent: 0, got", 1) + "tree: {set: {spent: spent + dt}}"
    group, brains = filled(text, 3, think_every=3)
    for number in range(4):
        group.send("hi", number)
        step(group)
    assert values(brains, "spent") == pytest.approx([0.2, 0.4, 0.3])
    assert values(brains, "got") == [[0, 1], [0, 1, 2, 3], [0, 1, 2]]


def test_one_brains_error_comes_out_after_all_have_thought():
    group, brains = filled("blackboard: {n: 0}\ntree: {set: {n: self.n}}", [Sprite(), Sprite(n=4)])
    with pytest.raises(bt_ai.TickError, match="of a 1 failed on tick 1"):
        step(group)
    assert values(brains, "n") == [0, 4]


def test_a_leaf_may_add_and_remove_brains_and_a_removed_one_exits_and_is_freed():
    group = bt_ai.Group()

    @bt_ai.action
    def split(agent, brain):
        group.add(tree("tree: idle", "half"))
        group.remove(brain)
        return bt_ai.Status.RUNNING

    text = "shared: {n: 0}\ntree: {split: , on_exit: {add: {shared.n: 1}}}"
    sprite = weakref.ref(group.add(tree(text, leaves=[split]), Sprite()).agent)
    step(group)
    gc.collect()
    assert ([brain.id for brain in group], group.shared, sprite()) == ([2], {"n": 1}, None)


@pytest.mark.parametrize(
    ("misuse", "said"),
    [
        (lambda group, brain: brain.tick(), "group.tick"),
        (lambda group, brain: brain.snapshot(), "group.snapshot"),
        (lambda group, brain: group.add(Sprite()), "bt_ai.load"),
        (lambda group, brain: group.add(tree("tree: idle"), id=1), "already has"),
        (lambda group, brain: group.add(tree("tree: idle"), think_every=0), "from 1 up"),
        (lambda group, brain: bt_ai.Group().remove(brain), "not in this group"),
        (lambda group, brain: group.tick(-1), "dt is the seconds"),
        (lambda group, brain: group.reload(tree("tree: idle", "b")), "runs 'b'"),
        (lambda group, brain: bt_ai.Group(engine="crowd"), "needs a Simulation"),
    ],
)
def test_a_misuse_says_what_to_do(misuse, said):
    group, (brain,) = filled("tree: idle", 1)
    with pytest.raises(bt_ai.UsageError, match=said):
        misuse(group, brain)


BUSY = """
shared: {gold: 0}
blackboard: {friend: , heard: 0}
remember: {friend: "best(a, lowest=random())"}
tree:
  selector:
    - {on: hi, sequence: [{wait: 0.2}, {add: {to: message.sender, heard: 1}}]}
    - {slot: gun, max: 1, per: friend, do: {sequence: [{wait: 0.3}, {add: {shared.gold: 1}}]}}
    - {cooldown: 0.7, do: {send: {message: hi, to: friend, after: 0.2}}}
    - idle
"""


@pytest.mark.parametrize("make", [Sprite, lambda x: {"x": x, "y": 0}])
def test_a_game_loaded_anew_goes_on_as_the_saved_one_does(make):
    group, brains = filled(BUSY, [make(x) for x in range(6)], think_every=2)
    step(group, 7)
    group.remove(brains[1])
    for _ in range(6):
        loaded, _ = filled(BUSY, [make(x) for x in (0, 2, 3, 4, 5)], bt_ai.Group(seed=9))
        loaded.restore(json.loads(json.dumps(group.snapshot())))
        step(group, 5)
        step(loaded, 5)
        assert loaded.snapshot() == group.snapshot()
    assert [brain.id for brain in loaded] == [1, 3, 4, 5, 6]
    assert group.shared["gold"] and sum(values(group, "heard"))


@pytest.mark.parametrize(("seed", "every"), [(0, 1), (1, 1), (2, 3)])
def test_it_runs_as_a_simulation_of_the_same_agents_does(seed, every, tmp_path):
    def seen(whole, agents):
        return dict(whole.shared), [(each.branch, each.blackboard["heard"]) for each in agents]

    (tmp_path / "a.yaml").write_text(f"agent: a{BUSY}", encoding="utf-8")
    text = f"scenario: s\nrate: 10\nspawn: [{{agent: a.yaml, count: 7, think_every: {every}}}]"
    sim = bt_ai.Simulation.loads(text, name=f"{tmp_path}/s.yaml", seed=seed)
    group, _ = filled(BUSY, 7, bt_ai.Group(seed), think_every=every)
    for _ in range(60):
        sim.step()
        step(group)
        assert seen(group, group) == seen(sim, sim.entities())
    assert group.shared["gold"] > 5 and sum(values(group, "heard")) > 0


def test_a_stored_snapshot_of_version_2_goes_on():
    group, _ = filled(BUSY, 3)
    group.restore(json.loads(Path(__file__).with_name("group-v2.json").read_text("utf-8")))
    unbroken, _ = filled(BUSY, 3)
    step(unbroken, 30)
    step(group, 28)
    assert group.shared == unbroken.shared
    assert values(group, "heard") == values(unbroken, "heard")


def test_a_snapshot_of_other_brains_is_refused_unless_not_strict():
    group, _ = filled(BUSY, 3)
    step(group, 9)
    fewer, _ = filled(BUSY, 2)
    with pytest.raises(bt_ai.SnapshotError, match="the group has no a with id 3"):
        fewer.restore(group.snapshot())
    fewer.restore(group.snapshot(), strict=False)
    step(fewer, 9)
    assert fewer.ticks == 18


def test_a_damaged_snapshot_changes_nothing():
    group, _ = filled(BUSY, 3)
    early = group.snapshot()
    step(group, 9)
    before, early["brains"][2]["blackboard"] = group.snapshot(), 5
    with pytest.raises(bt_ai.SnapshotError, match="damaged"):
        group.restore(early)
    assert group.snapshot() == before


def test_a_refresh_takes_all_the_edited_files_or_none(tmp_path):
    seconds = iter(range(1, 9))

    def write(name, node):
        (file := tmp_path / f"{name}.yaml").write_text(
            f"agent: {name}\ntree: {{selector: [{node}]}}", encoding="utf-8"
        )
        os.utime(file, (0, next(seconds)))
        return file

    group = bt_ai.Group()
    brains = [group.add(bt_ai.load(write(name, "idle"))) for name in "ab"]
    write("a", "succeed")
    write("b", "succede")
    assert not group.refresh()
    step(group)
    assert [brain.branch for brain in brains] == ["idle", "idle"]
    assert "succede" in str(group.error)
    write("b", "succeed")
    assert group.refresh()
    step(group)
    assert ([brain.branch for brain in brains], group.error) == (["succeed"] * 2, None)


def test_it_is_recorded_as_one_with_the_games_own_ids_and_names(tmp_path):
    group, guns = bt_ai.Group(position=lambda agent: (agent.n, 7), engine="direct"), tree(GUNS)
    group.add(guns, SimpleNamespace(n=1, name="Ada"), id=40)
    group.add(guns, SimpleNamespace(n=2, id="x9"), think_every=2)
    with bt_ai.record(group, tmp_path / "run.btr"):
        step(group, 5)
    with closing(store.Recording(tmp_path / "run.btr")) as recording:
        frame = recording.history.frame(recording.history.last)
    assert (frame.tick, frame.names) == (5, {40: "Ada", 41: "a x9"})
    assert frame.scene.about["engine"] == "direct"
    assert frame.time == pytest.approx(0.5)
    assert frame.columns["position"].tolist() == [[1, 7], [2, 7]]


def test_a_group_imports_no_numpy():
    code = f"""
import sys, bt_ai
group, tree = bt_ai.Group(engine="direct"), bt_ai.loads({"agent: a" + BUSY!r})
for _ in range(3): group.add(tree)
for _ in range(30): group.tick(0.1)
group.restore(group.snapshot())
assert "numpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
