import gc

import pytest

import bt_ai
from bt_ai import limits


def doubling(first, next_level, levels=40):
    return "\n".join([first, *(next_level.format(n=n, below=n - 1) for n in range(1, levels))])


BOMBS = {
    "larger than": "#" * (limits.FILE_BYTES + 1),
    "nested more than": "tree: " + "[" * 100_000,
    "aliases are expanded": doubling("k0: &a0 [1, 1]", "k{n}: &a{n} [*a{below}, *a{below}]"),
    "100 levels": "tree: " + "{invert: " * 120 + "idle" + "}" * 120,
    "50,000 nodes": "tree: s39\nsubtrees:\n"
    + doubling("  s0: {tree: idle}", "  s{n}: {{tree: {{sequence: [s{below}, s{below}]}}}}"),
    "longer than": "tree: {check: " + "1 + " * 600 + "1}",
    "expression is nested": "tree: {check: " + "not " * 200 + "tick}",
    "parts in all": "tree: {s11: 'max(" + "1, " * 98 + "1) + max(" + "1, " * 98 + "1)'}"
    "\nsubtrees:\n"
    + doubling(
        "  s0: {params: {x: }, tree: {check: x}}",
        "  s{n}: {{params: {{x: }}, tree: {{s{below}: x + x}}}}",
        levels=12,
    ),
}


@pytest.mark.parametrize(("words", "text"), BOMBS.items(), ids=BOMBS)
def test_input_past_a_limit_is_refused_by_name(words, text):
    with pytest.raises(bt_ai.LoadError, match=words):
        bt_ai.loads(f"agent: a\n{text}")


def test_the_deepest_tree_allowed_can_be_ticked_explained_and_interrupted():
    depth = limits.TREE_DEPTH - 1
    tree = "{while: tick < 2, sequence: [" * depth + "idle" + "]}" * depth
    brain = bt_ai.loads(f"agent: a\ntree: {tree}").brain()
    assert [brain.tick().name for _ in range(2)] == ["RUNNING", "FAILURE"]
    assert "tick was 2" in brain.why("idle")


def test_too_many_entities_are_refused_before_any_is_made():
    with pytest.raises(bt_ai.LoadError, match="1,000,000 entities"):
        bt_ai.Simulation.load("ripoff", set={"canister.count": limits.ENTITIES + 1})


@pytest.mark.parametrize("was_enabled", [True, False])
def test_a_load_leaves_the_garbage_collector_as_it_was_even_if_it_fails(was_enabled):
    (gc.enable if was_enabled else gc.disable)()
    try:
        bt_ai.loads("agent: a\ntree: idle")
        with pytest.raises(bt_ai.LoadError):
            bt_ai.loads("agent: a\ntree: idel")
        assert gc.isenabled() == was_enabled
    finally:
        gc.enable()
