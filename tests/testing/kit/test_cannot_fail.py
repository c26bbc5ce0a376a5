"""A test that could not have failed is an error."""

import pytest
from py_trees.common import Status

from bt_ai import LoadError, UsageError
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.testing.yaml_cases.checker import check_file

AGENT = """
agent: a
blackboard: {k: 0, state: calm}
tree: {selector: [{if: self.hp < 5 or shared.alarm, emit: spotted}, idle]}
"""
STAGE = "stage: [a.yaml]\ngiven: {kind: a}"


@pytest.fixture
def check(tmp_path):
    def check(text, python=None):
        uses = "" if python is None else "uses: [./own.py]"
        leaf = f"import bt_ai\n@bt_ai.action\ndef act(agent, x: str = ''):\n    {python}"
        shared = "shared: {alarm: false}\n" * text.startswith("stage")
        files = {
            "a.yaml": AGENT + shared + uses,
            "own.py": leaf,
            "test_it.yaml": f"test: it\n{text}",
        }
        files["helper.py"] = "def shout(agent): agent.emit('from_afar')"
        for name, content in files.items():
            (tmp_path / name).write_text(content, encoding="utf-8")
        check_file(tmp_path / "test_it.yaml", LoadOptions())

    return check


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("tree: a.yaml\nexpect: k == 5, k == 6", "3:9: .*not with a comma"),
        ("tree: a.yaml\nalways: k == 5, k == 6, k == 7", "not with a comma"),
        ("tree: a.yaml\nexpect: '[k == 5, k == 6]'", "not with a comma"),
        ("tree: a.yaml\nnever: not (k == 5, k == 6)", "not with a comma"),
        ("tree: a.yaml\nexpect: state == 'a' or 'b'", "'b' always holds"),
        ("stage: ripoff\nexpect: count(tank) == 9, count(player) == 9", "not with a comma"),
        (f"{STAGE}\nnever: metric(spoted) > 0", "4:15: .*metric 'spoted'. Did you mean 'spotted'"),
        ("stage: ripoff\nnever: metric(stoln) > 0", "Did you mean 'stolen'"),
        ("tree: a.yaml\nnever: {event: spoted}", "nothing produces the event 'spoted'"),
        ("tree: a.yaml\nself: {hpp: 1}\nnever: k", "3:8: .*self.hpp. Did you mean 'hp'"),
        ("tree: a.yaml\nshared: {alrm: true}\nnever: k", "Did you mean 'alarm'"),
    ],
)
def test_a_yaml_test_that_cannot_fail_is_refused(check, text, error):
    with pytest.raises(LoadError, match=error):
        check(text)


@pytest.mark.parametrize(
    ("text", "python"),
    [
        ("never: {event: bang}", "agent.emit('bang')"),
        ("never: {event: anything}", "agent.emit(x)"),
        ("never: {event: from_afar}", "import helper; helper.shout(agent)"),
        ("self: {ammo: 1}\nnever: k", "return agent.ammo > 0"),
        ("self: {ammo: 1}\nnever: k", "return getattr(agent, x)"),
    ],
)
def test_what_python_may_produce_or_read_is_accepted(check, text, python):
    check(f"tree: a.yaml\n{text}", python)
    with pytest.raises(LoadError, match=r"nothing (produces|reads)"):
        check(f"tree: a.yaml\n{text}", "pass")


def test_names_that_a_bundled_pack_builds_are_accepted(check):
    check("stage: hive\nnever: [{event: marine_killed}]")
    check("stage: berzerk\nnever: metric(score) < 0")


def test_a_python_test_is_held_to_the_same_rules(bt):
    stage = bt.stage("ripoff")
    stage.never(event="stolen", during="1 tick")
    with pytest.raises(UsageError, match="Did you mean 'stolen'"):
        stage.never(event="stoln", during="1 tick")
    with pytest.raises(UsageError, match="nothing produces the metric 'scor'"):
        stage.expect("metric(scor) == 0")
    with pytest.raises(LoadError, match="not with a comma"):
        stage.expect("count(tank) == 99, count(player) == 99")
    with pytest.raises(UsageError, match="True or False"):
        stage.never(over="false")


async def later():
    return False


@pytest.mark.parametrize(
    "function", [later, lambda: (False, False), lambda: (x for x in [0]), lambda: [].pop]
)
def test_a_function_whose_result_is_true_whatever_it_means_is_refused(bt, function):
    with pytest.raises(UsageError, match="would always hold"):
        bt.tree("agent: a\ntree: idle").expect(function)


def test_a_function_that_gives_a_status_means_that_status(bt):
    tree = bt.tree("agent: a\ntree: idle")
    tree.expect(lambda: Status.SUCCESS)
    with pytest.raises(AssertionError):
        tree.expect(lambda: Status.FAILURE)
