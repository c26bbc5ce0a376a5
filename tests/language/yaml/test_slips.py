"""Slips that YAML itself accepts, and differences between PyYAML's two parsers."""

import json

import pytest

import bt_ai
from bt_ai.language.yaml import events
from bt_ai.simulation.simulation import run_of


def error_of(load, text):
    with pytest.raises(bt_ai.LoadError) as raised:
        load(text)
    fault = raised.value.diagnostics[0]
    return f"{fault.at.line}: {fault.message}"


def blackboard_of(text):
    brain = bt_ai.loads(f"agent: a\n{text}").brain()
    brain.tick()
    return dict(brain.blackboard)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("doc: >\n  Words.\n  rate: 30", "4: 'rate' is indented into the text of 'doc'"),
        ("doc: |\n  Words.\n\n  spawn:\n    - kind: a", "5: 'spawn' is indented into the text"),
        ("shared:\n  n: 1\n  spawn:\n    - kind: a", "4: 'spawn' is indented into 'shared'"),
        ("shared:\n  n: 1\n  end: {after: 1s}", "4: 'end' is indented into 'shared'"),
        ("spawn:\n  - kind: a\n      - b", "4: this item is indented into 'kind'"),
    ],
)
def test_a_scenario_loses_nothing_to_a_slip_of_indentation(text, told):
    assert error_of(bt_ai.Simulation.loads, f"scenario: s\n{text}\n").startswith(told)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("params:\n  p: 1\n  body: {radius: 3}\ntree: idle", "4: 'body' is indented into 'params'"),
        (
            "tree: idle\ndoc: |\n  Words.\n  shared:\n    n: 1",
            "5: 'shared' is indented into the text",
        ),
        (
            "tree:\n  idle:\n  doc: >\n    Words.\n    if: tick > 3",
            "6: 'if' is indented into the text",
        ),
        (
            "tree:\n  sequence:\n  - idle:\n    doc: >\n      Words.\n      - wait: 1s",
            "7: 'wait' is",
        ),
        ("tree:\n  sequence:\n  - emit: bang\n      - idle", "5: this item is indented into"),
        ("tree:\n  sequence:\n  - idle:\n    name: rest\n      - fail", "6: this item is indented"),
        ("tree:\n  sequence:\n  - send: alarm\n      - idle", "5: this item is indented into"),
    ],
)
def test_an_agent_loses_nothing_to_a_slip_of_indentation(text, told):
    assert error_of(bt_ai.loads, f"agent: a\n{text}\n").startswith(told)


def test_a_key_that_may_have_slipped_into_an_empty_value_gets_a_warning():
    sim = bt_ai.Simulation.loads("scenario: s\nshared:\n  leader:\n    rate: 30\n")
    assert [(w.at.line, w.code) for w in run_of(sim).spec.warnings] == [(4, "indentation")]


@pytest.mark.parametrize(
    "text",
    [
        "doc: |\n  Words.\n  end: when all the sheep are gone.",
        "doc: |\n  Try this:\n    rate: 30",
        "doc: |\n  Words.\n  rate: 30\nrate: 20",
        "doc: Words\n  - and a list of them",
        "shared:\n  end: [1, 2]\n  rate: 3\n  'world': {a: 1}",
    ],
)
def test_text_and_names_that_only_resemble_keys_are_left_alone(text):
    assert run_of(bt_ai.Simulation.loads(f"scenario: s\n{text}\n")).spec.warnings == ()


def test_an_expression_may_go_on_with_a_minus_on_the_next_line():
    assert blackboard_of("blackboard: {n: 5}\ntree:\n  set:\n    n: n\n      - 2") == {"n": 3}


@pytest.mark.parametrize("number", ["10²", "1½", "②", "1₀", "2⁻¹", "n²"])
@pytest.mark.parametrize(
    "place", ["params: {{p: {}}}\ntree: {{set: {{n: p + 1}}}}", "tree: {{set: {{n: {}}}}}"]
)
def test_no_look_alike_changes_a_number_or_a_name(number, place):
    with pytest.raises(bt_ai.LoadError):
        blackboard_of("blackboard: {n: 3, n2: 0}\n" + place.format(number))


def test_a_kind_in_full_width_letters_has_one_reading():
    text = "scenario: s\nspawn: [{kind: ｇｅｍ, count: ２}]\nend: {when: count(ｇｅｍ) == 2}"
    sim = bt_ai.Simulation.loads(text)
    sim.step()
    assert (sim.over, len(sim.entities("gem")), len(sim.entities("ｇｅｍ"))) == (True, 2, 2)


def test_the_names_of_agents_branches_and_events_have_one_reading(tmp_path):
    tree = "{selector: [{name: ｒｕｎ, emit: ｂａｎｇ}]}"
    (tmp_path / "a.yaml").write_text(f"agent: ｇｕａｒｄ\ntree: {tree}", encoding="utf-8")
    end = "count(ｇｕａｒｄ, branch=ｒｕｎ) == 1 and metric(ｂａｎｇ) == 1"
    text = f"scenario: s\nspawn: {{agent: a.yaml}}\nend:\n  when: {end}"
    sim = bt_ai.Simulation.loads(text, name=str(tmp_path / "s.yaml"))
    sim.restore(
        json.loads(json.dumps(sim.snapshot()).replace('"guard"', '"ｇｕａｒｄ"'))
    )  # as 0.1 wrote it
    sim.step()
    assert sim.over
    assert (sim.entity(1).kind, sim.entity(1).branch, sim.events[0].name) == (
        "guard",
        "ｒｕｎ",
        "ｂａｎｇ",
    )


def test_a_chain_of_extends_that_is_too_long_names_the_limit(tmp_path):
    for n in range(202):
        (tmp_path / f"{n}.yaml").write_text(f"agent: a{n}\nextends: {n + 1}.yaml", encoding="utf-8")
    assert "more than 200 files" in error_of(bt_ai.load, tmp_path / "0.yaml")


@pytest.fixture(params=["c", "python"])
def parser(request, monkeypatch):
    if request.param == "python":
        monkeypatch.setattr(events, "_C_LOADER", None)


@pytest.mark.parametrize(
    ("written", "value"),
    [("{x:}", None), ("{y: 1, x: a?b}", "a?b"), (json.dumps({"x": "😀"}), "😀")],
)
def test_both_parsers_read_the_same(parser, written, value):
    assert blackboard_of(f"blackboard: {written}\ntree: {{name: a, idle:}}")["x"] == value


@pytest.mark.parametrize("escape", [r"\UFFFFFFFF", r"\U00110000", r"\ud800", r"\q"])
def test_both_parsers_refuse_a_bad_escape_with_its_line(parser, escape):
    assert error_of(blackboard_of, f'tree: idle\ndoc: "{escape}"').startswith("3: a backslash")
