"""What semantics.yaml leaves out."""

from collections import Counter

import pytest

import bt_ai
from support.scripted import LETTERS, Script


def trace(tree, results, ticks, head="", seed=0):
    script = Script(results)
    brain = bt_ai.loads(f"agent: a\n{head}\ntree: {tree}", leaves=script.leaves).brain(seed=seed)
    lines = []
    for _ in range(ticks):
        script.next_tick()
        lines.append(script.line(brain.tick(0.1)))
    return lines


def ticks_to_finish(tree, seed=0, dt=0.1, head=""):
    brain = bt_ai.loads(f"agent: a\n{head}\ntree: {tree}").brain(seed=seed)
    while LETTERS[brain.tick(dt)] == "R":
        pass
    return brain.ticks


@pytest.mark.parametrize(
    ("duration", "ticks"),
    [
        ("3 ticks", 4),
        ("1 tick", 2),
        ("0", 1),
        ("0.5", 6),
        ("250ms", 4),
        ("2 Seconds", 21),
        ("pause", 4),
        ("pause * 2", 7),
        ("beats ticks", 6),
        ("(beats + 1) ticks", 7),
    ],
)
def test_a_wait_lasts_its_duration(duration, ticks):
    head = "params: {pause: 300ms, beats: 5}"
    assert ticks_to_finish(f"\n  wait: {duration}", head=head) == ticks


@pytest.mark.parametrize("rate", [10, 30, 60, 144])
def test_rounding_never_costs_a_tick(rate):
    assert ticks_to_finish("{wait: 7s}", dt=1 / rate) == 7 * rate + 1
    assert ticks_to_finish("{while: time < 7, idle: }", dt=1 / rate) == 7 * rate


def test_a_range_is_drawn_at_entry_and_covers_both_ends():
    assert {ticks_to_finish("{wait: 2..4 ticks}", seed) for seed in range(40)} == {3, 4, 5}


def test_random_shares_follow_the_weights():
    tree = "{random: [{a: , weight: 3}, b, {c: , weight: 0}]}"
    shares = Counter(trace(tree, dict.fromkeys("abc", "S"), 2000))
    assert shares.keys() == {"S a", "S b"}
    assert shares["S a"] / 2000 == pytest.approx(0.75, abs=0.03)


def test_random_keeps_its_child_and_then_draws_only_from_the_rest():
    for seed in range(10):
        lines = trace("{random: [a, b, c]}", dict.fromkeys("abc", "RRF"), 3, seed=seed)
        first = lines[0].split()[1]
        assert lines[1] == f"R {first}"
        assert lines[2].startswith(f"F {first}")
        assert sorted(lines[2].split()[1:]) == ["a", "b", "c"]


def test_inertia_keeps_the_running_child_until_it_is_clearly_beaten():
    tree = "{inertia: 1.5, utility: [{score: 2, a: }, {score: tick, b: }]}"
    assert trace(tree, {"a": "R", "b": "R"}, 4) == ["R a", "R a", "R a", "R b !a"]


def test_utility_gives_a_tie_to_the_first_and_falls_back_on_failure():
    tree = "{utility: [{score: 0, a: }, {score: 1, b: }, {score: 1, c: }]}"
    assert trace(tree, {"a": "S", "b": "F", "c": "F"}, 1) == ["S b c a"]


def test_a_commit_holds_a_utility_above_it():
    tree = "{utility: [{score: 1.5, commit: a}, {score: tick, b: }]}"
    assert trace(tree, {"a": "RRS", "b": "R"}, 4) == ["R a", "R a", "R a", "R b"]


def test_a_timeout_still_interrupts_a_commit():
    assert trace("{timeout: 1 tick, do: {commit: a}}", {"a": "R"}, 2) == ["R a", "F a !a"]


def test_if_and_while_together_give_hysteresis():
    tree = "{if: tick == 2, while: tick < 4, a: }"
    assert trace(tree, {"a": "R"}, 5) == ["F", "R a", "R a", "F !a", "F"]


def test_a_lone_brain_always_gets_its_slot():
    assert trace("{slot: s, max: 1, do: a}", {"a": "RS"}, 2) == ["R a", "S a"]


def test_set_evaluates_all_values_before_it_writes_any():
    brain = bt_ai.loads("agent: a\nblackboard: {a: 1, b: 2}\ntree: {set: {a: b, b: a}}").brain()
    brain.tick(0.1)
    assert brain.blackboard == {"a": 2, "b": 1}


def test_remember_is_written_before_the_tree_ticks():
    text = "agent: a\nremember: {last: self.hp if self.hp else last}\ntree: {check: last == 5}"
    agent = {"hp": 5}
    brain = bt_ai.loads(text).brain(agent)
    assert LETTERS[brain.tick(0.1)] == "S"
    agent["hp"] = 0
    assert LETTERS[brain.tick(0.1)] == "S"


def test_a_subtree_sees_its_arguments_and_the_agents_keys():
    text = """
        agent: a
        blackboard: {total: 0, other: 0}
        subtrees:
          add:
            params: {amount: 1, into: total}
            tree: {set: {into: into + amount}}
        tree:
          sequence: [add, {add: total * 10}, {add: {amount: 5, into: other}}]
    """
    brain = bt_ai.loads(text).brain()
    brain.tick(0.1)
    assert brain.blackboard == {"total": 11, "other": 5}


def test_two_calls_of_a_subtree_keep_their_own_state():
    head = "subtrees: {first_time: {tree: {once: a}}}"
    assert trace("{sequence: [first_time, first_time]}", {"a": "S"}, 2, head) == ["S a a", "S"]
