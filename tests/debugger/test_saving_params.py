"""Params that were tuned in a running game are saved into the files."""

import codecs
from pathlib import Path

import pytest

from bt_ai import Simulation
from bt_ai.authoring.editing.edited_scene import EditedScene
from bt_ai.authoring.editing.project import Project
from bt_ai.authoring.editing.syntax import EditRefused
from bt_ai.debugger.editor import Editor
from bt_ai.debugger.state import DebuggerState
from bt_ai.session.commands import SetParam
from bt_ai.session.live import LiveSession
from bt_ai.simulation.simulation import run_of
from support.sessions import do, yard_in


@pytest.fixture
def yard(tmp_path, monkeypatch):
    yield from yard_in(tmp_path, monkeypatch)


def tuned(yard, *changes, settings=None):
    project = Project(EditedScene("yard.yaml", settings=settings))
    session = LiveSession(Simulation(project.load, 0, "py_trees"), watch_files=False)
    yard.opened.append(session)
    do(session, *(SetParam(*change) for change in changes))
    return Editor(DebuggerState(session, "yard.yaml", project))


def saved(yard, head, *changes):
    rest = "uses: [steering]\ntree: idle\n"
    Path("guard.yaml").write_text(f"agent: guard\n{head}\n{rest}", encoding="utf-8")
    tuned(yard, *(("guard", *change) for change in changes)).save_params()
    text = Path("guard.yaml").read_text(encoding="utf-8")
    return text.removeprefix("agent: guard\n").removesuffix(f"\n{rest}")


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        ("params:\n  a:    1   # one\n  b: 1", 2.5, "params:\n  a:    2.5   # one\n  b: 1"),
        ("params: {b: 1, a: 1}  # a: 1", -20.0, "params: {b: 1, a: -20}  # a: 1"),
        ("params: {a: 250ms}", 0.5, "params: {a: 500ms}"),
        ("params: {a: 1.0}", 2.0, "params: {a: 2.0}"),
        ("params: {a: 1}", 1e-7, "params: {a: 1e-07}"),
        ("params: {a: true}", False, "params: {a: false}"),
        ("params: {a: calm}", "wild", "params: {a: wild}"),
        ("params: {a: calm}", "no", 'params: {a: "no"}'),
        ("params: {a: calm}", "a: #b, é", 'params: {a: "a: #b, é"}'),
        ("params:\n  a: (1, 2)", (3, 4), "params:\n  a: (3, 4)"),
        ("params:\n  a:\n  - 1\n  - 2\n  # end", [3], "params:\n  a: [3]\n  # end"),
        ("params:\n  a:\n  b: 1", 4, "params:\n  a: 4\n  b: 1"),
        ("doc: Страж 🙂\nparams: {é: 1, a:\u00a01}", 2, "doc: Страж 🙂\nparams: {é: 1, a:\u00a02}"),
    ],
)
def test_saving_a_param_changes_only_its_value(yard, before, value, after):
    assert saved(yard, before, ("a", value)) == after


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (b"", "cp1252"),
        (b"", "utf-16-le"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
    ],
)
def test_saving_keeps_the_encoding_and_the_line_ends(yard, mark, encoding):
    text = "# café\r\nagent: guard\r\nparams:\r\n  a: {}\r\ntree: idle"
    Path("guard.yaml").write_bytes(mark + text.format(1).encode(encoding))
    tuned(yard, ("guard", "a", 22)).save_params()
    assert Path("guard.yaml").read_bytes() == mark + text.format(22).encode(encoding)


def test_saving_params_keeps_an_edit_that_was_made_outside_meanwhile(yard):
    editor = tuned(yard, ("guard", "sight", 70))
    yard.edit("guard.yaml", "how far", "how very far")
    newer = Path("guard.yaml").read_bytes()
    editor.save_params()
    assert Path("guard.yaml").read_bytes() == newer.replace(b"50", b"70")


def test_a_value_that_an_alias_shares_is_not_saved(yard):
    text = "agent: guard\nparams: {a: &same 1, b: *same}\ntree: idle\n"
    yard.write("guard.yaml", text)
    for name in "ab":
        with pytest.raises(EditRefused, match="by hand"):
            tuned(yard, ("guard", name, 2)).save_params()
    assert Path("guard.yaml").read_text(encoding="utf-8") == text


@pytest.mark.parametrize("params", ["", "params: {}\n", "params:\n", "params:\n  other: 5\n"])
@pytest.mark.parametrize(
    "changes", [{"chief": 60}, {"guard": 70}, {"guard": 70, "chief": 50}, {"guard": 7, "chief": 8}]
)
def test_after_saving_every_variant_loads_with_the_value_that_it_had_live(yard, params, changes):
    yard.edit("guard.yaml", "params:", "params:\n  other: 1")
    yard.write("chief.yaml", f"agent: chief  # the boss\nextends: guard.yaml\n{params}")
    yard.edit("yard.yaml", "spawn:", "spawn:\n  - {agent: chief.yaml}")
    editor = tuned(yard, *((archetype, "sight", value) for archetype, value in changes.items()))
    live = editor.state.frame.params
    assert live["chief"]["sight"] == changes.get("chief", changes.get("guard"))
    editor.save_params()
    groups = run_of(Simulation.load("yard.yaml")).groups
    assert {name: group.params for name, group in groups.items()} == live
    assert ("sight" in Path("chief.yaml").read_text(encoding="utf-8")) == ("chief" in changes)


def test_a_param_that_the_scenario_sets_is_saved_there(yard):
    yard.edit("yard.yaml", "[200, 100]", "[200, 100], params: {sight: 9}")
    guard = Path("guard.yaml").read_bytes()
    tuned(yard, ("guard", "sight", 12)).save_params()
    assert "params: {sight: 12}}" in Path("yard.yaml").read_text(encoding="utf-8")
    assert Path("guard.yaml").read_bytes() == guard


def test_a_param_given_on_the_command_line_is_not_saved_unless_it_was_tuned(yard):
    before = Path("guard.yaml").read_bytes()
    (editor := tuned(yard, settings={"guard.sight": 5})).save_params()
    assert editor.state.log[-1][1].text == "No param has changed."
    assert Path("guard.yaml").read_bytes() == before
