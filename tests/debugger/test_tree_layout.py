import itertools
from pathlib import Path

import pytest

from bt_ai import Simulation
from bt_ai.debugger.panes import tree_layout
from bt_ai.debugger.panes.tree_layout import LEGIBLE, lay_out
from bt_ai.debugger.widgets import theme
from bt_ai.language.catalogue import scenarios
from bt_ai.simulation.simulation import run_of
from support.big_tree import write_big_scenario

ROOMS = [(300, 300), (530, 395), (820, 640), (3000, 3000)]


def trees_of(scenario):
    return {
        name: group.spec.nodes for name, group in run_of(Simulation.load(scenario)).groups.items()
    }


@pytest.mark.parametrize("scenario", [*scenarios(), "big"])
def test_no_cards_overlap_and_each_holds_its_words(scenario, tmp_path: Path):
    trees = trees_of(write_big_scenario(tmp_path) if scenario == "big" else scenario)
    for nodes, room in itertools.product(trees.values(), ROOMS):
        layout = lay_out(nodes, (), room)
        assert list(layout.cards) == list(range(len(nodes)))
        for a, b in itertools.combinations(layout.cards.values(), 2):
            assert not a.box.meets(b.box)
        for card in layout.cards.values():
            assert card.box.right <= layout.size[0] and card.box.bottom <= layout.size[1]
            for note in card.notes:
                assert theme.width(note.text, tree_layout.NOTE_SIZE) < card.box.width


def test_priority_reads_downwards_and_children_lie_to_the_right():
    nodes = trees_of("ripoff")["tank"]
    for room in ROOMS:
        cards = lay_out(nodes, (), room).cards
        for node in nodes:
            tops = [cards[child].box.y for child in node.children]
            assert tops == sorted(tops)
            assert all(cards[child].box.x > cards[node.index].box.x for child in node.children)


def test_a_guard_shows_all_its_text():
    nodes = trees_of("ripoff")["tank"]
    for card in lay_out(nodes, (), ROOMS[1]).cards.values():
        if guard := card.node.keep_while:
            assert " ".join(n.text for n in card.notes if n.test is guard) == f"while {guard.text}"


def test_the_tank_is_legible_whole_in_the_smallest_usual_window():
    assert lay_out(trees_of("ripoff")["tank"], (), ROOMS[1]).zoom_within(ROOMS[1]) >= LEGIBLE


def test_a_folded_node_stands_for_all_under_it():
    nodes = trees_of("ripoff")["tank"]
    folded = next(node for node in nodes if node.name == "grab nearby canister")
    layout = lay_out(nodes, {folded.path}, ROOMS[1])
    hidden = set(range(folded.index + 1, folded.end))
    assert set(layout.cards) == set(range(len(nodes))) - hidden
    assert {layout.showing(nodes, index).node.index for index in hidden} == {folded.index}
