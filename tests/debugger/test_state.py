"""What the panes share, with no window."""

from pathlib import Path

import numpy as np
import pytest

from bt_ai.debugger.panes.lanes import lanes_that_fit, runs
from bt_ai.debugger.state import DebuggerState
from bt_ai.debugger.widgets import theme
from bt_ai.debugger.widgets.geometry import Camera
from bt_ai.runtime.trace import RUNNING
from bt_ai.session.commands import Pause, Remove, Spawn, Step, StepNode
from bt_ai.session.opening import open_session


@pytest.fixture
def state():
    session = open_session("ripoff", watch_files=False)
    yield DebuggerState(session)
    session.close()


def send(state, command):
    assert state.send(command) == ""
    state.session.run_until_idle()
    state.refresh()


def remove_the_tanks(state):
    for id in state.frame.agents().tolist():
        if state.frame.archetype_of(id).kind == "tank":
            send(state, Remove(id))


def test_a_player_stands_in_only_until_there_is_an_enemy_to_watch(state):
    remove_the_tanks(state)
    state.keep_someone_selected()
    assert state.archetype.kind == "player"
    send(state, Spawn("scout", (10, 10)))
    state.keep_someone_selected()
    assert state.archetype.kind == "tank"


def test_the_keys_take_the_first_player_unless_the_user_has_selected_another():
    pytest.importorskip("dearpygui")
    from bt_ai.debugger.keyboard import Players

    session = open_session("hive", watch_files=False)
    state = DebuggerState(session)
    players, marine, queen = Players(state), 2, 1

    def after_pressing(place):
        players.toggle(place)
        send(state, Pause())
        return state.frame.columns["id"][state.frame.columns["piloted"]].tolist()

    state.keep_someone_selected()
    assert after_pressing(0) == [marine]
    state.select(queen)
    assert after_pressing(1) == [queen, marine]
    assert after_pressing(0) == [queen]
    assert after_pressing(0) == [queen, marine], "she is taken already"
    state.select(marine)
    assert after_pressing(1) == [marine]
    session.close()


def test_a_player_that_the_user_selected_stays_selected(state):
    remove_the_tanks(state)
    state.keep_someone_selected()
    state.select(state.agent)
    send(state, Spawn("scout", (10, 10)))
    state.keep_someone_selected()
    assert state.archetype.kind == "player"


def test_when_the_selected_agent_goes_one_of_its_kind_follows_and_its_tree_stays_till_then(state):
    send(state, Step(2))
    state.keep_someone_selected()
    for _ in range(3):
        assert state.archetype.kind == "tank" and not state.is_gone
        send(state, Remove(state.agent))
        state.keep_someone_selected()
    assert state.is_gone and state.archetype.kind == "tank" and state.outcomes == {}


def test_stepping_by_node_shows_only_the_results_so_far_and_chooses_the_latest(state):
    send(state, Step(100))
    state.keep_someone_selected()
    assert state.outcome(0) == RUNNING
    send(state, StepNode(1))
    assert list(state.outcomes) == [state.chosen.index]
    assert state.outcome(0) == theme.NOT_TICKED


def test_choosing_a_node_unfolds_the_way_to_it(state):
    send(state, Step(2))
    state.keep_someone_selected()
    state.folded = {node.path for node in state.nodes if node.children}
    state.choose(next(node for node in state.nodes if node.name == "hitch"))
    assert [path.rpartition("/")[2] for path in state.folded] == ["attack"]


def test_zooming_keeps_the_point_under_the_pointer_still():
    camera = Camera(50, 40, 2, (300, 200))
    before = camera.from_view((20, 170))
    camera.zoom_about((20, 170), 3, 0.1, 100)
    assert camera.zoom > 2 and camera.from_view((20, 170)) == pytest.approx(before)


@pytest.mark.parametrize("room", [40, 90, 200])
def test_wrapped_text_fits_and_loses_nothing(room):
    text = "distance(nearest_free_canister) was 212.4 (tank.yaml:17) " + "Ж" * 40
    lines = theme.wrapped(text, 15, room, 99)
    assert max(theme.width(line, 15) for line in lines) <= room
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_every_branch_has_a_lane_and_the_chosen_node_has_one_however_little_room_there_is(state):
    state.keep_someone_selected()
    branches = list(state.archetype.branches)
    assert [node.name for node in lanes_that_fit(state, 2)] == branches
    assert len(lanes_that_fit(state, 7)) == 7
    assert len(lanes_that_fit(state, 99)) == len(state.nodes) - 1
    state.choose(next(node for node in state.nodes if node.name == "hitch"))
    assert {"hitch", *branches} <= {node.name for node in lanes_that_fit(state, 2)}


def test_runs_never_join_two_lanes():
    found = zip(*runs(np.array([[0, 0, 2], [2, 2, 2]])), strict=True)
    assert list(found) == [(0, 0, 2, 0), (0, 2, 3, 2), (1, 0, 3, 2)]


def test_the_manual_lists_every_shortcut():
    actions, docs = (
        pytest.importorskip("bt_ai.debugger.actions"),
        Path(__file__).parents[2] / "docs",
    )
    manual = "".join((docs / f"{page}.md").read_text("utf-8") for page in ("debugger", "editor"))
    chords = (*actions.ACTIONS, *actions.EDIT_MODE_KEYS)
    assert [chord for chord in chords if f"`{chord}`" not in manual] == []
