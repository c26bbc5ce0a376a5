"""Who gets a message, when, and in what order, on both engines."""

import json
import logging

import pytest

import bt_ai
from bt_ai import limits
from bt_ai.packs import Pack
from support.worlds import simulate

LOG = "blackboard: {got: []}\nhandlers: [{on: hi, set: {got: 'append(got, message.value)'}}]\n"
LISTENER = LOG + "tree: idle"


@pytest.fixture(params=["py_trees", "crowd"])
def start(request, tmp_path):
    def make(agents, *spawn, scenario="world: {edges: open}", **options):
        options |= {"engine": request.param, "spawn": json.dumps(spawn) if spawn else None}
        return simulate(tmp_path, agents, scenario, **options)

    return make


def got(sim, kind=None):
    return [list(each.blackboard["got"]) for each in sim.entities(kind)]


def once(*sends):
    return f"tree: {{once: {{sequence: {json.dumps([{'send': each} for each in sends])}}}}}"


def test_a_message_reaches_the_others_who_listen_and_never_its_sender(start):
    sim = start({"a": LOG + once({"message": "hi", "value": "self.id"}), "b": LISTENER}, count=2)
    sim.step()
    assert got(sim) == [[], [], [], []]
    sim.step()
    assert got(sim) == [[2], [1], [1, 2], [1, 2]]


def test_to_and_within_are_settled_when_it_is_sent(start):
    sender = once({"message": "hi", "to": "b", "within": 50, "value": 7, "after": "3 ticks"})
    agents = {"a": sender, "b": LISTENER, "c": LISTENER}
    spawn = [{"agent": "b.yaml", "at": [[50, 0], [51, 0]]}, {"agent": "c.yaml", "at": [1, 0]}]
    sim = start(agents, *spawn, {"agent": "a.yaml", "at": [0, 0]})
    sim.step()
    sim.entity(1).position, sim.entity(2).position = (900, 0), (1, 0)
    sim.step(2)
    assert got(sim, "b") == [[], []]
    sim.step()
    assert got(sim, "b") + got(sim, "c") == [[7], [], []]


def test_the_order_is_by_tick_sent_then_sender_then_tree_and_packs_come_last(start):
    pack = Pack("herald")

    @pack.system("prepare")
    def announce(world):
        if world.tick == 2:
            world.send("hi", world.rows("b"), "pack")

    late = {"send": {"message": "hi", "value": "self.id * 100", "after": "2 ticks"}}
    now = [{"send": {"message": "hi", "value": f"self.id * 10 + {n}"}} for n in (1, 2)]
    tree = {"sequence": [late, {"wait": "1 ticks"}, *now, "idle"]}
    spawn = [{"agent": "a.yaml", "count": 2}, {"agent": "b.yaml"}]
    sim = start({"a": f"tree: {json.dumps(tree)}", "b": LISTENER}, *spawn, leaves=[pack])
    sim.step(2)
    sim.entity(3).send("hi", "outside")
    sim.step()
    assert got(sim, "b") == [[100, 200, "outside", 11, 12, 21, 22, "pack"]]


def test_each_receiver_gets_its_own_copy_of_the_value_as_it_was(start):
    @bt_ai.action
    def spoil(agent, items):
        items.append(agent.id)

    sender = "blackboard: {bag: [1]}\ntree: {sequence: [{send: {message: hi, value: bag}}, {spoil: bag}, idle]}"  # noqa: E501
    taker = "blackboard: {got: []}\ntree: {on: hi, sequence: [{set: {got: message.value}}, {spoil: got}]}"  # noqa: E501
    spawn = [{"agent": "a.yaml"}, {"agent": "b.yaml", "count": 2}]
    sim = start({"a": sender, "b": taker}, *spawn, leaves=[spoil])
    sim.step(2)
    assert [each[:1] for each in got(sim, "b")] == [[1], [1]]
    assert all(set(each) <= {1, id} for id, each in enumerate(got(sim, "b"), 2))


def test_a_message_tells_who_sent_it_and_from_where(start):
    taker = "blackboard: {got: []}\ntree: {on: hi, set: {got: [message.sender, message.position]}}"
    spawn = [{"agent": "a.yaml", "at": [3, 4]}, {"agent": "b.yaml"}]
    sim = start({"a": once("hi"), "b": taker}, *spawn)
    sim.step()
    sim.entity(1).position = (90, 90)
    sim.step()
    assert got(sim, "b") == [[sim.entity(1), (3, 4)]]


def test_a_slow_thinker_gets_it_at_its_next_think_with_an_age_of_nothing(start):
    agent = "tree: {on: hi, keep: 0 ticks, emit: heard}"
    sim = start({"a": agent}, {"agent": "a.yaml", "think_every": 5})
    sim.entity(1).send("hi")
    sim.step(10)
    assert [(event.name, event.tick) for event in sim.events] == [("heard", 4)]


def test_an_inbox_keeps_the_newest_of_each_name_and_handlers_miss_none(start):
    tree = "tree: {on: hi, keep: 9s, set: {first: first or message.value, n: n + 1}}"
    sim = start({"a": LOG.replace("[]}", "[], first: 0, n: 0}") + tree})
    for value in range(1, 21):
        sim.entity(1).send("hi", value)
    sim.step(30)
    assert dict(sim.entity(1).blackboard) == {"got": list(range(1, 21)), "first": 5, "n": 16}


def test_a_storm_is_cut_to_the_limit_and_says_so(start, monkeypatch, caplog):
    monkeypatch.setattr(limits, "MESSAGES_ON_THEIR_WAY", 50)
    sim = start({"a": LOG + "tree: {send: {message: hi, value: self.id}}"}, count=10)
    with caplog.at_level(logging.WARNING, "bt_ai"):
        sim.step(2)
    assert sum(map(len, got(sim))) == 50
    assert (sim.events[0].name, sim.events[0].data) == ("messages_dropped", {"count": 40})
    assert len(caplog.records) == 1 and "'within'" in caplog.text


def test_a_send_to_nobody_fails_and_why_says_so(start):
    sim = start({"a": "blackboard: {pal: none}\ntree: {send: {message: hi, to: pal}}"})
    sim.step()
    assert sim.entity(1).why("send") == "send failed: pal was nobody (a.yaml:3)"


def test_why_tells_of_a_message_that_had_not_come_was_turned_down_or_was_taken(start):
    sim = start({"a": "tree: {name: flinch, on: hit, if: message.value > 10, succeed: }"})
    said = []
    for values in ([], [5], [20]):
        for value in values:
            sim.entity(1).send("hit", value)
        sim.step()
        said.append(sim.entity(1).why("flinch").replace(" (a.yaml:2)", ""))
    assert said == [
        "flinch did not run: no hit had come",
        "flinch did not run: the hit that had come was turned down: "
        "message.value was 5, not above 10",
        "flinch succeeded: hit had come with the value 20; message.value was 20, above 10",
    ]


def test_a_cooldown_that_turns_its_node_away_leaves_the_message(start):
    sim = start({"a": "tree: {on: hi, cooldown: 3 ticks, on_enter: {emit: in}, do: succeed}"})
    sim.entity(1).send("hi")
    sim.entity(1).send("hi")
    sim.step(8)
    assert [event.tick for event in sim.events] == [1, 4]


def test_additions_are_summed_after_the_ticks_sets(start):
    tree = "{sequence: [{add: {shared.gold: 5}}, {set: {shared.gold: 100}}, {add: {to: store, wood: 2}}]}"  # noqa: E501
    agent = f"uses: [steering]\nremember: {{store: nearest(shed)}}\ntree: {tree}"
    spawn = [{"agent": "a.yaml", "count": 3}, {"kind": "shed", "blackboard": {"wood": 1}}]
    sim = start({"a": agent}, *spawn, scenario="shared: {gold: 0}")
    sim.step()
    assert (sim.shared["gold"], sim.entity(4).blackboard["wood"]) == (115, 7)


def test_adding_to_a_key_that_the_other_lacks_names_the_line_and_the_fix(start):
    agent = "uses: [steering]\ntree: {add: {to: nearest(shed), wod: 2}}"
    sim = start({"a": agent}, {"agent": "a.yaml"}, {"kind": "shed", "blackboard": {"wood": 1}})
    with pytest.raises(bt_ai.TickError, match=r"a.yaml:3.*shed 2 has no key 'wod'.*'wood'"):
        sim.step()


def test_holders_counts_the_others_who_hold_or_await_a_slot_for_a_value(start):
    agent = "remember: {rivals: 'holders(bed, self.id % 2)'}\n"
    sim = start({"a": agent + "tree: {slot: bed, per: self.id % 2, max: 1, do: idle}"}, count=5)
    sim.step(2)
    assert [each.blackboard["rivals"] for each in sim.entities()] == [2, 1, 2, 1, 2]
    assert [each.id for each in sim.entities() if each.active] == [1, 2]


def test_a_lone_brain_can_send_to_itself_with_a_delay_that_survives_a_snapshot():
    text = (
        "agent: a\n" + LOG + once({"message": "hi", "to": "self", "value": 1, "after": "3 ticks"})
    )
    tree, seen = bt_ai.loads(text), []
    brain = tree.brain(object())
    for _ in range(4):
        brain.tick()
        seen.append(list(brain.blackboard["got"]))
        saved, brain = json.loads(json.dumps(brain.snapshot())), tree.brain(object())
        brain.restore(saved)
    assert seen == [[], [], [], [1]]
