import codecs
from pathlib import Path

import pytest

from bt_ai import Simulation
from bt_ai.session.commands import Reload, SaveParams, Seek, SetParam, Step, WriteSource
from bt_ai.simulation.simulation import run_of
from support.sessions import GUARD, do, update_until


def test_saving_a_file_swaps_the_tree_and_keeps_the_state(yard):
    session = yard.open(ticks=55, watch_files=True)
    scene = session.frame.scene
    draft = Path("guard.yaml").read_text(encoding="utf-8").replace("name: rest", "name: doze")
    yard.write("draft.tmp", draft).replace("guard.yaml")
    update_until(session, lambda: session.frame.scene is not scene)
    assert session.frame.archetype_of(GUARD).branches == ("chase", "doze")
    assert "chase is running: distance" in session.why(GUARD, 1)
    assert session.why(GUARD, 5) == "doze is new, and has not been ticked yet"
    assert do(session, Step(2)).record_of(GUARD).blackboard == {"alarms": 1}
    assert do(session, Seek(3)).frame.branch_of(GUARD) == "rest"


def test_a_broken_save_shows_its_error_and_keeps_the_old_tree_until_it_is_mended(yard):
    session = yard.open(ticks=5, watch_files=True)
    yard.edit("guard.yaml", "< sight", "< sihgt")
    update_until(session, lambda: "Did you mean 'sight'?" in session.status.load_error)
    assert "guard.yaml:11" in session.take_notices()[-1].text
    assert do(session, Step(50)).frame.branch_of(GUARD) == "chase"
    yard.edit("guard.yaml", "< sihgt", "< sight / 10")
    update_until(session, lambda: not session.status.load_error)
    session.take_notices()
    assert do(session, Step()).frame.branch_of(GUARD) == "rest"


def test_a_reload_in_the_past_decides_the_same_moment_anew(yard):
    session = do(yard.open(ticks=100), Seek(51))
    yard.edit("guard.yaml", "< sight", "< sight - 10")
    assert do(session, Reload(), Step()).frame.branch_of(GUARD) == "rest"


def test_a_broken_save_in_the_past_keeps_the_future(yard):
    session = do(yard.open(ticks=20), Seek(5))
    yard.edit("guard.yaml", "tree:", "tree: [")
    session.send(Reload())
    session.run_until_idle()
    assert (session.status.last, bool(session.status.load_error)) == (20, True)


def test_a_source_is_written_and_reloaded_but_never_over_a_newer_edit(yard):
    session = yard.open(ticks=2)
    (file,) = (name for name in session.frame.scene.sources if name.endswith("guard.yaml"))
    base = session.source(file)
    do(session, WriteSource(file, base.replace(": rest", ": doze"), base), Step())
    assert session.frame.branch_of(GUARD) == "doze"
    assert "has been edited since" in session.send(WriteSource(file, "lost", base))
    assert "doze" in session.source(file)
    assert "not one of" in session.send(WriteSource("other.yaml", "", ""))


def saved(yard, head, *changes):
    rest = "uses: [steering]\ntree: idle\n"
    Path("guard.yaml").write_text(f"agent: guard\n{head}\n{rest}", encoding="utf-8")
    do(yard.open(), *(SetParam("guard", *change) for change in changes), SaveParams())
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
    do(yard.open(), SetParam("guard", "a", 22), SaveParams())
    assert Path("guard.yaml").read_bytes() == mark + text.format(22).encode(encoding)


def test_params_are_never_saved_over_a_newer_edit(yard):
    session = do(yard.open(), SetParam("guard", "sight", 70))
    yard.edit("guard.yaml", "how far", "how very far")
    newer = Path("guard.yaml").read_bytes()
    assert "has been edited since" in session.send(SaveParams())
    assert Path("guard.yaml").read_bytes() == newer
    session.take_notices()
    do(session, Reload(), SaveParams())
    assert Path("guard.yaml").read_bytes() == newer.replace(b"50", b"70")


def test_a_value_that_an_alias_shares_is_not_saved(yard):
    text = "agent: guard\nparams: {a: &same 1, b: *same}\ntree: idle\n"
    yard.write("guard.yaml", text)
    for name in "ab":
        assert "by hand" in do(yard.open(), SetParam("guard", name, 2)).send(SaveParams())
    assert Path("guard.yaml").read_text(encoding="utf-8") == text


@pytest.mark.parametrize("params", ["", "params: {}\n", "params:\n", "params:\n  other: 5\n"])
@pytest.mark.parametrize(
    "changes", [{"chief": 60}, {"guard": 70}, {"guard": 70, "chief": 50}, {"guard": 7, "chief": 8}]
)
def test_after_saving_every_variant_loads_with_the_value_that_it_had_live(yard, params, changes):
    yard.edit("guard.yaml", "params:", "params:\n  other: 1")
    yard.write("chief.yaml", f"agent: chief  # the boss\nextends: guard.yaml\n{params}")
    yard.edit("yard.yaml", "spawn:", "spawn:\n  - {agent: chief.yaml}")
    session = do(
        yard.open(), *(SetParam(archetype, "sight", value) for archetype, value in changes.items())
    )
    live = session.frame.params
    assert live["chief"]["sight"] == changes.get("chief", changes.get("guard"))
    do(session, SaveParams())
    groups = run_of(Simulation.load("yard.yaml")).groups
    assert {name: group.params for name, group in groups.items()} == live
    assert ("sight" in Path("chief.yaml").read_text(encoding="utf-8")) == ("chief" in changes)


def test_a_param_that_the_scenario_sets_is_saved_there(yard):
    yard.edit("yard.yaml", "[200, 100]", "[200, 100], params: {sight: 9}")
    guard = Path("guard.yaml").read_bytes()
    do(yard.open(), SetParam("guard", "sight", 12), SaveParams())
    assert "params: {sight: 12}}" in Path("yard.yaml").read_text(encoding="utf-8")
    assert Path("guard.yaml").read_bytes() == guard


def test_a_param_given_on_the_command_line_is_not_saved_unless_it_was_tuned(yard):
    before = Path("guard.yaml").read_bytes()
    session = do(yard.open(set={"guard.sight": 5}), SaveParams())
    assert session.take_notices()[-1].text == "No param has changed."
    assert Path("guard.yaml").read_bytes() == before
