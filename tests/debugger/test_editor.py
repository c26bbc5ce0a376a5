"""Editing a running game's files, with no window."""

from pathlib import Path

import pytest

from bt_ai.authoring.editing import agent_form, node_form, palette, tree_edits
from bt_ai.authoring.editing.fields import FormField, Prompt
from bt_ai.authoring.editing.syntax import EditRefused
from bt_ai.debugger import remembered, saving_tests, tree_commands
from bt_ai.debugger.editor import Editor
from bt_ai.debugger.level_tools import LevelTools
from bt_ai.debugger.state import DebuggerState
from bt_ai.errors import UsageError
from bt_ai.language.catalogue import scenarios
from bt_ai.session import commands
from bt_ai.session.commands import Breakpoint, Move, Remove, Seek, SetParam, Step
from bt_ai.session.projects import Opener

GUARD = """\
agent: guard
uses: [steering]
params: {sight: 50}  # how far
tree:
  selector:
    # when near
    - name: chase
      while: distance(nearest(thief)) < sight
      seek: nearest(thief)
    # otherwise
    - wander  # aimlessly
"""
YARD = """\
scenario: yard
world: {size: [400, 200]}
spawn:
  - {agent: guard.yaml, at: [100, 100], params: {sight: 60}}
  - {kind: thief, at: [300, 100]}
"""


def text(name="guard.yaml"):
    return Path(name).read_text(encoding="utf-8")


def write(name, words):
    Path(name).write_text(words, encoding="utf-8")


@pytest.fixture
def edit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("guard.yaml", GUARD)
    write("yard.scenario.yaml", YARD)
    sessions = []

    def open_editor(file="guard.yaml", node=None):
        opened = Opener().edit(file)
        sessions.append(opened.session)
        state = DebuggerState(*opened[:3])
        state.show_file(opened.file, node)
        return Editor(state)

    yield open_editor
    for session in sessions:
        session.close()


def do(editor, *sent):
    for command in sent:
        assert editor.state.send(command) == ""
        editor.state.session.run_until_idle()
        editor.state.refresh()


def row(rows, label):
    return next(
        r
        for r in rows
        if isinstance(r, FormField | Prompt)
        and label in (getattr(r, "label", ""), getattr(r, "hint", ""))
    )


def fill(editor, label, typed):
    node = editor.written()
    found = row(node_form.node_rows(node, editor.agent_files(), editor.agent.leaves), label)
    new = found.edited(typed) if isinstance(found, FormField) else found.add(typed)
    editor.commit_node("set", node.document, type(node)(new, node.route))


def names(editor):
    return [node.name for node in editor.state.nodes]


def test_a_move_takes_its_comments_is_applied_at_once_and_keeps_the_node_chosen(edit):
    editor = edit(node="chase")
    assert editor.project.spec.name == "yard"
    tree_commands.shift(editor, 1)
    lines = GUARD.splitlines(keepends=True)
    assert text() == "".join([*lines[:5], *lines[9:], *lines[5:9]])
    assert (names(editor), editor.state.chosen.name) == (["selector", "wander", "chase"], "chase")
    editor.undo()
    assert (text(), names(editor)[1], editor.state.chosen.name) == (GUARD, "chase", "chase")
    editor.redo()
    assert names(editor)[1] == "wander"


def test_an_edit_that_does_not_load_is_a_draft_until_a_later_one_mends_it(edit):
    editor = edit(node="wander")
    tree_commands.add(editor, "sequence")
    assert text() == GUARD and editor.state.shows_draft and editor.state.chosen.name == "sequence"
    assert editor.unsaved() == ["the draft of guard.yaml"]
    tree_commands.add(editor, "flee")
    fill(editor, "target", "(1, 2)")
    assert text() == GUARD + "    - sequence:\n        - flee: (1, 2)\n"
    assert not editor.state.shows_draft and editor.state.chosen.name == "flee"
    editor.undo()
    assert text() == GUARD and names(editor)[-1] == "flee"
    editor.undo(), editor.undo()
    assert editor.unsaved() == [] and names(editor)[-1] == "wander"


def test_a_newer_outside_edit_is_kept_by_an_edit_a_draft_and_an_undo(edit):
    editor = edit(node="wander")
    write("guard.yaml", newer := "# newer\n" + GUARD)
    editor.edit_node("", tree_edits.duplicate)
    assert text() == newer + "    # otherwise\n    - wander  # aimlessly\n"
    write("guard.yaml", GUARD)
    with pytest.raises(EditRefused, match="edited since"):
        editor.undo()
    editor.state.choose_path("selector/wander")
    tree_commands.add(editor, "flee")
    write("guard.yaml", newer)
    fill(editor, "target", "(1, 2)")
    assert text() == newer and "edited outside" in editor.project.faults[0].message


def test_a_bundled_file_is_copied_before_it_is_changed_and_the_run_goes_on(edit):
    bundled = scenarios()["ripoff"].with_name("tank.yaml")
    before, editor = bundled.read_bytes(), edit("ripoff", "avoid")
    do(editor, Step(5))
    tree_commands.delete(editor)
    tree_commands.delete(editor)
    assert bundled.read_bytes() == before and "name: attack" not in text("ripoff/tank.yaml")
    assert editor.state.status.tick == 5 and "avoid" not in names(editor)
    editor.undo(), editor.undo()
    assert Path("ripoff/tank.yaml").read_bytes() == before
    assert not Path("ripoff/ripoff").exists()


def test_a_node_that_an_alias_shares_is_refused_with_the_reason(edit):
    write("guard.yaml", GUARD.replace("- wander", "- &w wander\n    - *w"))
    with pytest.raises(EditRefused, match=r"alias \*w"):
        tree_commands.shift(edit(node="wander"), -1)


def test_undo_brings_back_entities_params_and_a_discarded_future(edit):
    editor = edit(node="wander")
    state = editor.state
    do(editor, Step(30))
    end = state.frame.columns["position"].ravel().tolist()
    for command in (Move(1, (5, 5)), Remove(2), SetParam("guard", "sight", 999), None):
        do(editor, Seek(10))
        do(editor, command) if command else tree_commands.delete(editor)
        assert state.status.last == 10
        editor.undo()
        assert (state.status.tick, state.status.last, text()) == (10, 30, GUARD)
        do(editor, Seek(30))
        assert state.frame.columns["position"].ravel() == pytest.approx(end, abs=0.01)


def test_tuned_params_count_as_unsaved_until_they_are_saved(edit):
    editor = edit()
    do(editor, SetParam("guard", "sight", 70))
    assert editor.unsaved() == ["the params guard.sight"]
    editor.save_params()
    assert text("yard.scenario.yaml") == YARD.replace("60", "70") and editor.unsaved() == []


def test_an_agent_alone_has_stand_ins_but_a_misspelt_key_is_still_an_error(edit):
    write(
        "bat.yaml",
        bat := "agent: bat\ntree:\n  selector:\n"
        "    - {if: is_dark and shared.moon, swoop: 3}\n    - roost\n",
    )
    editor = edit("bat.yaml", "roost")
    do(editor, Step(2))
    assert editor.state.running.name == "roost"
    tree_commands.add(editor, "squeak")
    assert text("bat.yaml") == bat + "    - squeak\n"
    fill(editor, "if", "is_drak")
    assert "is_drak" in editor.project.faults[0].message


def test_a_leaf_from_the_palette_brings_its_pack(edit):
    editor = edit("new.yaml", "idle")
    offers = palette.offers(editor.agent, editor.agent_files())
    assert palette.search(offers, "wand")[0][:2] == ("wander", "steering")
    tree_commands.change_type(editor, "wander")
    assert "uses: [steering]\n" in text("new.yaml") and editor.state.chosen.name == "wander"


def test_every_core_node_can_be_added_and_has_a_form(edit):
    editor = edit(node="wander")
    for offer in palette.offers(editor.agent, editor.agent_files()):
        if offer.origin == "core":
            node = tree_edits.add(editor.written(), "after", tree_edits.new_node(offer.word))
            rows = node_form.node_rows(node, editor.agent_files(), {})
            assert {"name", "if", "disabled"} <= {r.label for r in rows if isinstance(r, FormField)}
            if node.inside:
                node = tree_edits.add(node, "inside", tree_edits.new_node("idle"))
            faults = editor.project.check({node.document.file: node.document.text})
            assert bool(faults) == any(isinstance(r, Prompt) and "key" in r.hint for r in rows)


def test_copy_paste_extract_and_disable(edit):
    editor = edit(node="chase")
    copied = tree_commands.copy(editor)
    assert copied.startswith("# when near\n- name: chase\n  while:")
    tree_commands.paste(editor, copied + "- idle\n")
    assert names(editor) == ["selector", "chase", "chase", "idle", "wander"]
    editor.undo()
    editor.edit_node("", lambda node: tree_edits.extract(node, "hunt"))
    assert names(editor) == ["selector", "chase", "seek", "wander"]
    assert "    # when near\n    - name: chase\n      hunt:\n" in text()
    editor.edit_node("", tree_edits.toggle_disabled)
    assert editor.state.chosen.disabled
    editor.edit_node("", tree_edits.toggle_disabled)
    assert "disabled" not in text() and editor.state.chosen.name == "chase"


def test_states_transitions_hooks_and_handlers(edit):
    editor = edit(node="selector")
    tree_commands.change_type(editor, "states")
    editor.state.choose_path("states/chase")
    fill(editor, "add one, to the state…", "wander")
    editor.state.choose_path("states/wander")
    editor.edit_node("", lambda node: tree_edits.rename(node, "roam"))
    assert "next: [{to: roam, after: 1s}]" in text()
    editor.edit_node(
        "", lambda node: tree_edits.add_hook(node, "on_exit", tree_edits.new_node("emit"))
    )
    assert editor.state.chosen.role == "on_exit"
    tree_commands.delete(editor)
    assert "on_exit" not in text() and editor.state.chosen.name == "roam"
    tree_commands.add_handler(editor, "alarm", "emit")
    assert (
        editor.state.chosen.role == "handler" and "  - on: alarm\n    emit: event\ntree:" in text()
    )


def test_a_param_is_added_and_renamed_wherever_it_is_used(edit):
    editor = edit()
    prompt = row(agent_form.agent_rows(editor.agent, editor.agent_files()), "add a param")
    editor.commit("added", {"guard.yaml": prompt.add("pace").text})
    tree_commands.rename_name(editor, "sight", "reach")
    assert text() == GUARD.replace("sight", "reach").replace("50}", "50, pace: 0}")
    assert text("yard.scenario.yaml") == YARD.replace("sight", "reach")


def test_each_level_tool_is_saved_to_the_scenario_and_undone(edit):
    editor = edit("yard.scenario.yaml")
    tools = LevelTools(editor)
    tools.spawning = "coin"
    for tool, *points in (
        ("Wall", (10, 10), (10, 90)),
        ("Obstacle", (200, 150), (220, 150)),
        ("Place", (51, 49)),
        ("Path", (20, 20)),
        ("Path", (60, 20)),
        ("Spawn", (30, 30)),
        ("Tiles", (210, 10), (210, 70)),
    ):
        tools.take(tool)
        tools.use(points)
    tools.take("Move")
    assert tools.grab((301, 99), 5)
    tools.use([(301, 99), (350, 100)])
    spec = editor.project.spec
    assert (10, 10, 10, 90) in spec.walls and spec.size == (400, 200)
    assert (spec.places, spec.paths) == ({"place_1": (50, 50)}, {"path_1": ((20, 20), (60, 20))})
    assert [350, 100] in editor.state.frame.columns["position"].tolist()
    assert "    .....#....\n    .....#....\n    ..........\n" in text("yard.scenario.yaml")
    tools.delete()
    assert "thief" not in text("yard.scenario.yaml")
    for _ in range(9):
        editor.undo()
    assert text("yard.scenario.yaml") == YARD and len(editor.state.frame.columns["id"]) == 2


def test_a_spawn_items_sleep_is_edited_in_its_form(edit):
    editor = edit("yard.scenario.yaml")
    tools = LevelTools(editor)
    assert tools.grab((100, 100), 5)
    new = row(tools.rows(), "sleep").edited("{beyond: 90, margin: 20, from: thief}")
    editor.commit("set sleep", editor.texts(tools.document, new))
    assert editor.project.spec.archetypes["guard"].sleep.margin == 20


def test_a_plan_in_a_text_file_is_painted_and_its_marks_move(edit):
    write("room.txt", "#####\n#G..#\n#####\n")
    write("room.yaml", "scenario: room\nmap: {file: room.txt, tile: 40, legend: {G: guard.yaml}}\n")
    tools = LevelTools(editor := edit("room.yaml"))
    assert tools.grab((60, 60), 5)
    tools.use([(60, 60), (140, 60)])
    tools.take("Tiles")
    tools.use([(60, 60)])
    assert text("room.txt") == "#####\n##.G#\n#####\n"
    assert editor.state.frame.columns["position"].tolist() == [[140, 60]]


def test_a_test_is_saved_of_the_branch_on_screen_in_the_tests_folder(edit):
    write("guard.yaml", GUARD.replace("distance(nearest(thief)) < sight", "tick < 4"))
    Path("tests").mkdir()
    state = (editor := edit()).state
    with pytest.raises(UsageError, match="decided nothing"):
        saving_tests.decision_shown(state)
    do(editor, Step(3))
    file = saving_tests.suggested_file(state)
    saving_tests.save_decision(state, file)
    assert file == Path("tests/test_guard_1_chase.yaml") and state.status.tick == 3
    assert "branch: chase" in text(file)


def test_breakpoints_watches_and_the_layout_are_remembered_for_each_project(edit, monkeypatch):
    monkeypatch.setattr("click.get_app_dir", lambda name: "settings")
    editor, point = edit(), Breakpoint("entry", "selector/chase")
    do(editor, commands.SetBreakpoint(point), commands.SetWatch(commands.Watch("sight", 1)))
    editor.state.disabled_breakpoints = [off := Breakpoint("expression", "tick > 9")]
    remembered.remember(editor.state, remembered.Splits(top=0.5))
    state = edit("yard.scenario.yaml").state
    assert remembered.recall(state).top == 0.5 and len(state.session.watches) == 1
    assert (list(state.session.breakpoints), state.disabled_breakpoints) == ([point], [off])
    assert remembered.recall(edit("other.yaml").state) == remembered.Splits()
    next(Path("settings").rglob("*.json")).write_bytes(b"[1")
    assert (
        remembered.recall(state) == remembered.Splits()
        and "cannot be read" in state.log[-1][1].text
    )


def test_a_variants_added_node_is_moved_and_joined_in_the_variant_alone(edit):
    chief = "agent: chief\nextends: guard.yaml\nchanges:\n  - {before: chase, add: fail}\n"
    write("chief.yaml", chief)
    editor = edit("chief.yaml", "fail")
    tree_commands.shift(editor, 1)
    assert text("chief.yaml") == chief.replace("before", "after")
    tree_commands.add(editor, "flee")
    assert editor.state.shows_draft and names(editor)[1:] == ["chase", "fail", "flee", "wander"]
    fill(editor, "target", "(1, 2)")
    assert not editor.state.shows_draft and names(editor)[1:] == ["chase", "fail", "flee", "wander"]
    assert text() == GUARD


def test_a_subtree_that_takes_a_node_is_given_one(edit):
    twice = "subtrees:\n  twice:\n    params: {n: 2}\n"
    twice += "    children: [act]\n    tree: {repeat: n, do: act}\n"
    write("guard.yaml", GUARD.replace("tree:", twice + "tree:"))
    editor = edit(node="wander")
    tree_commands.add(editor, "twice")
    tree_commands.fill_slot(editor, "act", "flee")
    fill(editor, "target", "(1, 2)")
    assert not editor.state.shows_draft and names(editor)[-3:] == ["twice", "repeat", "flee"]
    editor.state.choose_path("selector/twice")
    fill(editor, "n", "3")
    assert text().endswith('    - twice: {act: {flee: "(1, 2)"}, n: 3}\n')


def test_renaming_a_key_leaves_a_message_a_state_and_quoted_text_of_that_name(edit):
    bell = """\
agent: bell
blackboard: {KEY: 0}
tree:
  states:
    - {name: alarm, set: {KEY: KEY + 1}, next: [{to: alarm, if: KEY != 'alarm'}]}
    - send: {message: alarm, value: KEY}
"""
    write("bell.yaml", bell.replace("KEY", "alarm"))
    tree_commands.rename_name(edit("bell.yaml"), "alarm", "rings")
    assert text("bell.yaml") == bell.replace("KEY", "rings")


@pytest.mark.parametrize(
    "rest",
    [
        "tree: {add: {KEY: 1}}",
        "tree: {add: {to: self, KEY: KEY}}",
        "tree: {set: {name: KEY}}",
        "remember: {doc: KEY}\ntree: idle",
    ],
)
def test_renaming_a_key_reaches_all_that_writes_it_or_writes_from_it(edit, rest):
    miner = f"agent: miner\nblackboard: {{KEY: 0, name: 0}}\n{rest}\n"
    write("miner.yaml", miner.replace("KEY", "gold"))
    tree_commands.rename_name(edit("miner.yaml"), "gold", "ore")
    assert text("miner.yaml") == miner.replace("KEY", "ore")


def test_renaming_a_param_leaves_a_variants_change_at_the_node_of_that_name(edit):
    write("guard.yaml", GUARD.replace("sight", "chase"))
    chief = "agent: chief\nextends: guard.yaml\nchanges:\n"
    chief += "  - {before: chase, add: {name: chase2, check: KEY > 1}}\n"
    write("chief.yaml", chief.replace("KEY", "chase"))
    tree_commands.rename_name(edit("chief.yaml"), "chase", "sight")
    assert (text(), text("chief.yaml")) == (GUARD, chief.replace("KEY", "sight"))


def test_a_draft_shows_a_node_as_disabled_however_that_is_spelt(edit):
    draft = GUARD.replace("- wander", "- {wander:, disabled: yes}\n    - nonsense")
    (editor := edit()).commit("typed", {"guard.yaml": draft}, is_typed=True)
    assert editor.state.shows_draft
    assert [node.name for node in editor.state.nodes if node.disabled] == ["wander"]


def test_a_map_in_another_editors_format_is_not_painted_whatever_its_name(edit):
    write("room.txt", benchmark := "type octile\nheight 2\nwidth 3\nmap\n...\n...\n")
    write("room.yaml", "scenario: room\nmap: {file: room.txt}\n")
    (tools := LevelTools(edit("room.yaml"))).take("Tiles")
    with pytest.raises(EditRefused, match="the editor that made it"):
        tools.use([(10, 10)])
    assert text("room.txt") == benchmark and tools.snapped((11, 14)) == (10, 15)


@pytest.mark.parametrize("rows", ["file: room.map", "plan: ['...', '...']"])
def test_points_snap_to_a_quarter_of_a_tile_on_any_plan(edit, rows):
    write("room.map", "...\n...\n")
    write("room.yaml", f"scenario: room\nmap: {{{rows}}}\n")
    assert LevelTools(edit("room.yaml")).snapped((11, 14)) == (8, 16)


def test_an_edit_of_a_read_only_file_stays_a_draft(edit):
    Path("guard.yaml").chmod(0o444)
    tree_commands.delete(editor := edit(node="chase"))
    assert text() == GUARD and "read-only" in editor.project.faults[0].message


def test_a_param_tuned_for_one_spawn_item_is_saved_to_that_item_alone(edit):
    other = "  - {agent: guard.yaml, at: [9, 9], params: {sight: 30}}\n"
    write("yard.scenario.yaml", YARD + other)
    do(editor := edit(), SetParam("guard#2", "sight", 31))
    editor.save_params()
    assert text("yard.scenario.yaml") == YARD + other.replace("30", "31")


MINE = {
    "miner.yaml": "agent: miner\nblackboard: {KEY: 0}\ntree: {check: best(miner).KEY > KEY}\n",
    "boss.yaml": """\
agent: boss
tree:
  if: best(miner, highest=it.KEY).KEY > shared.gold and self.kind != 'a.gold'
  add: {to: best(miner), KEY: 1}
""",
    "mine.yaml": """\
scenario: mine
shared: {gold: 0}
spawn: [{agent: miner.yaml}, {agent: boss.yaml}]
end:
  when: count(miner, where=it.KEY > 3) > 0
""",
}


def test_renaming_a_key_reaches_those_who_read_it_as_a_field_or_add_to_it(edit):
    for name, words in MINE.items():
        write(name, words.replace("KEY", "gold"))
    tree_commands.rename_name(edit("miner.yaml"), "gold", "ore")
    assert {name: text(name) for name in MINE} == {
        name: words.replace("KEY", "ore") for name, words in MINE.items()
    }


def test_renaming_a_key_leaves_the_field_of_another_kind_that_has_one_so_named(edit):
    miner = "agent: miner\nblackboard: {KEY: 0}\ntree: {check: best(seam).gold > KEY}\n"
    write("miner.yaml", miner.replace("KEY", "gold"))
    write(
        "mine.yaml",
        "scenario: m\nspawn: [{agent: miner.yaml}, {kind: seam, blackboard: {gold: 5}}]",
    )
    tree_commands.rename_name(edit("miner.yaml"), "gold", "ore")
    assert text("miner.yaml") == miner.replace("KEY", "ore")


def fill_level(tools, label, typed):
    found = row(tools.rows(), label)
    new = found.edited(typed) if isinstance(found, FormField) else found.add(typed)
    tools.commit("set", new, tools.item)


def test_a_spawn_made_during_a_draft_appears_when_the_draft_loads(edit):
    editor = edit("yard.scenario.yaml")
    tools = LevelTools(editor)
    tools.choose(None, ("spawn", 0))
    fill_level(tools, "params", "{pace: 2}")
    tools.spawning, tools.tool = "guard.yaml", "Spawn"
    tools.use([(200, 50)])
    assert editor.project.drafts and len(editor.state.frame.agents()) == 1
    prompt = row(agent_form.agent_rows(editor.agent, editor.agent_files()), "add a param")
    editor.commit("added", {"guard.yaml": prompt.add("pace: 1.5").text})
    assert "pace: 1.5}" in text() and len(editor.state.frame.agents()) == 2


def test_a_draft_names_the_file_of_a_fault_that_is_not_in_the_one_edited(edit):
    editor = edit()
    editor.commit("typed", {"guard.yaml": GUARD + "    - nonsense\n"})
    editor.commit("typed", {"yard.scenario.yaml": YARD + "rate: 30\n"})
    assert "not saved: guard.yaml:12: " in editor.state.log[-1][1].text


def test_teams_a_score_and_an_end_need_no_yaml_typed(edit):
    editor = edit()
    uses = row(agent_form.agent_rows(editor.agent, editor.agent_files()), "uses")
    editor.commit("set", {"guard.yaml": uses.edited("steering, combat").text})
    tools = LevelTools(editor)
    fill_level(tools, "add a shared key", "score: 1")
    fill_level(tools, "after", "2s")
    fill_level(tools, "when", "max(shared.score, 0) >= 3")
    tools.choose(None, ("spawn", 0))
    fill_level(tools, "body", "{team: red}")
    spec = editor.project.load()
    assert (spec.shared, spec.end_after, spec.spawns[0].body) == (
        {"score": 1},
        120,
        {"team": "red"},
    )
    assert spec.end_when.text == "max(shared.score, 0) >= 3"


@pytest.mark.parametrize("opened", ["yard.scenario.yaml", "guard.yaml"])
@pytest.mark.parametrize("is_outside", [False, True])
def test_a_file_that_does_not_load_is_opened_and_runs_once_it_is_mended(edit, opened, is_outside):
    write("guard.yaml", GUARD.replace("selector:", "selector"))
    editor = edit(opened, "chase")
    assert editor.state.status.load_faults[0].at.file == "guard.yaml"
    if is_outside:
        write("guard.yaml", GUARD)
        do(editor, commands.Reload())
    else:
        editor.commit("typed", {"guard.yaml": GUARD}, is_typed=True)
    assert (text(), editor.state.status.load_error) == (GUARD, "")
    assert (editor.project.spec.name, len(editor.state.frame.agents())) == ("yard", 1)
