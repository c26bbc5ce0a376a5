"""Each case marks the lines that must be warned of with `# CODE`. No other line may be."""

import re
from textwrap import dedent

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import bt_ai
from bt_ai.authoring.lint.checks import lint
from bt_ai.authoring.lint.findings import CODES
from bt_ai.authoring.lint.outcomes import Outcomes
from bt_ai.language.agent.reader import load_agent_text
from bt_ai.language.agent.vocabulary import LoadOptions


@bt_ai.action
def shoot(agent):
    return True


@bt_ai.action
def chase(agent):
    yield


@bt_ai.action
def stalk(agent):
    return bt_ai.Status.RUNNING


@bt_ai.condition
def hurt(agent) -> bool:
    return True


OPTIONS = LoadOptions((shoot, chase, stalk, hurt))
WARNED = {
    "priorities that wait for ever once they succeed": """
        parallel:
          - {repeat: forever, do: shoot}
          - selector: [{if: hurt, arrive: [5, 5]}, wander]  # ends-early""",
    "an endless repeat that its cooldown ends": """
        parallel:
          - wander
          - {repeat: forever, do: {cooldown: 1s, do: shoot}}  # ends-early""",
    "a state whose hook runs on every tick": """
        states:
          - {name: a, on_enter: {emit: hello}, emit: step, next: [{to: b, if: hurt}]}  # ends-early
          - {name: b, on_enter: {emit: hello}, emit: step, next: [{to: c, result: any}]}
          - {name: c, on_enter: {emit: hello}, idle: }""",
    "a plus where append is meant": """
        check: len(self.bag + [1]) > 2  # list-plus""",
    "a target that is drawn on each tick": """
        seek: (random(100), random(100))  # redrawn""",
    "a branch below one that never fails": """
        selector:
          - wander
          - shoot  # unreachable""",
    "a step after one that never succeeds": """
        sequence:
          - seek: nearest(a)
          - shoot  # unreachable""",
    "a step after an endless repeat": """
        sequence:
          - {repeat: forever, do: shoot}
          - shoot  # unreachable""",
    "a branch below a move to a fixed point": """
        selector:
          - arrive: [5, 5]
          - shoot  # unreachable""",
    "a narrow guard below a wide one": """
        selector:
          - {while: self.d < 200, wander: }
          - {if: hurt and 100 > self.d, shoot: }  # unreachable""",
    "a child that is always outscored": """
        utility:
          - {score: 1, shoot: }  # unreachable
          - {score: 2, wander: }""",
    "a constant guard, and not what it hides": """
        selector:
          - {if: 2 > 1, wander: }  # constant
          - {while: false, shoot: }  # constant""",
    "or with a bare value": """
        check: self.state == 'a' or 'b'  # constant""",
    "two ranges that cannot both hold": """
        while: self.hp < 10 and self.hp > 20  # constant
        shoot:""",
    "one value equal to two": """
        check: self.state == 'a' and self.state == 'b'  # constant""",
    "a once above other branches": """
        selector:
          - once: chase  # starving-once
          - wander""",
    "a once that cannot even fail": """
        selector:
          - once: {emit: hello}  # starving-once
          - wander""",
    "a check before an order": """
        sequence:
          - check: self.hp > 3  # stale-check
          - wander""",
    "a condition before a generator": """
        sequence:
          - hurt  # stale-check
          - shoot
          - chase""",
    "an inverted check before a function that keeps running": """
        sequence:
          - invert: hurt  # stale-check
          - stalk""",
    "two orders with one claim": """
        parallel:
          - face: [1, 1]
          - face_away: [9, 9]  # clash""",
    "seeking and fleeing one target": """
        parallel:
          - seek: nearest(a)
          - evade: nearest(a)  # clash""",
    "a later stop against a lasting move": """
        parallel:
          - wander
          - sequence:
              - wait: 1s
              - stop  # clash""",
    "a misspelt code": """
        shoot:
        allow: [clash, stale_check]  # unknown-code""",
}
SOUND = {
    "a move at somebody may fail": "selector: [{seek: nearest(a)}, wander]",
    "a deadline ends an endless move": "sequence: [{for: 1s, do: wander}, shoot]",
    "a wide guard below a narrow one": """
        selector: [{while: self.d < 100, wander: }, {while: self.d <= 100, shoot: }]""",
    "two equal draws": "selector: [{if: random() < 0.5, wander: }, {if: random() < 0.5, idle: }]",
    "a guard above a leaf that may fail": "selector: [{if: hurt, shoot: }, {if: hurt, idle: }]",
    "a sum of vectors at any speed": "seek: {target: 'self.position + [1, 2]', speed: random()}",
    "a range that can hold": "check: 10 <= self.hp <= 10",
    "a once that makes way": "selector: [{force_failure: {once: shoot}}, wander]",
    "a guarded once": "selector: [{if: hurt, once: shoot}, wander]",
    "a once as a first step": "sequence: [{once: shoot}, wander]",
    "a check before instant steps": "sequence: [hurt, shoot, {emit: shot}]",
    "a check without memory": "{sequence: [hurt, chase], memory: false}",
    "a check that a while repeats": "{while: hurt, sequence: [hurt, chase]}",
    "moves at two targets": "parallel: [{seek: nearest(a)}, {flee: nearest(b)}]",
    "a weighted blend": "parallel: [{seek: nearest(a)}, {flee: {target: nearest(a), weight: 3}}]",
    "a guarded override": "parallel: [{face: [1, 1]}, {if: hurt, face: [2, 2]}]",
    "turning while stopping": "parallel: [stop, {face: [2, 2]}]",
    "claims taken in turn": """
        parallel: [{face: [1, 1]}, {sequence: [{wait: 5s}, {face: [2, 2]}]}]""",
}


def agent_with(tree):
    body = dedent(tree).strip().replace("\n", "\n  ")
    return f"agent: a\nuses: steering\ntree:\n  {body}\n"


def warnings_of(text):
    return [(w.at.line, w.code) for w in lint(load_agent_text(text, "<a>", OPTIONS))]


def marked(text):
    lines = enumerate(text.split("\n"), 1)
    return [(number, mark[1]) for number, line in lines if (mark := re.search(r"# (\S+)$", line))]


@pytest.mark.parametrize("name", WARNED)
def test_a_trap_is_reported_on_its_line_and_can_be_silenced(name):
    text = agent_with(WARNED[name])
    assert warnings_of(text) == marked(text) != []
    code = marked(text)[0][1]
    assert code in CODES
    assert warnings_of(f"{text}allow: [{code}]") == []


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_tree_gives_no_warning(name):
    assert warnings_of(agent_with(SOUND[name])) == []


def test_an_empty_list_and_a_remembered_draw_are_followed_through_their_keys():
    text = agent_with("""
        parallel:
          - set: {bag: bag + 1}  # list-plus
          - seek: goal  # redrawn
          - face: kept""")
    text += "blackboard: {bag: []}\nremember: {goal: pick(bag), kept: kept or pick(bag)}"
    assert warnings_of(text) == marked(text)


def test_a_key_that_only_others_read_is_used():
    assert warnings_of(agent_with("check: nearest(a).hp > 1") + "blackboard: {hp: 1}") == []


def test_allow_on_a_node_silences_that_branch_alone():
    text = agent_with("""
        selector:
          - allow: stale-check
            sequence: [hurt, chase]
          - sequence: [hurt, chase]  # stale-check""")
    assert warnings_of(text) == marked(text)


def test_params_and_the_arguments_of_subtrees_are_not_constants():
    text = dedent("""
        agent: a
        params: {bold: true}
        subtrees:
          go:
            params: {careful: true, limit: 3}
            tree:
              selector:
                - {if: careful, idle: }
                - {if: limit > 2, idle: }
                - {if: bold, idle: }
                - {if: true, idle: }  # constant
        tree:
          parallel: [go, {go: {careful: false, limit: 1}}]""")
    assert warnings_of(text) == marked(text)


def test_unused_and_unwritten_names_are_reported_and_can_be_silenced_one_by_one():
    text = dedent("""
        agent: a
        allow: [unused spare, unwritten orders, unused later]
        params:
          pace: 1  # unused
          spare: 2
        blackboard:
          junk: 0  # unused
          angry: false
          orders: none
          output: 0
        remember: {seen: hurt}
        subtrees:
          later: {tree: idle}
          never: {tree: idle}  # unused
        tree:
          if: seen and orders
          while: angry  # unwritten
          set: {output: 1}""")
    assert warnings_of(text) == marked(text)


_GUARDS = st.sampled_from(["true", "false", "tick % 2", "tick > 3 and tick < 2", "tick > 2"])
_ENDS = st.sampled_from(["succeed", "fail", "idle"]).map(lambda word: {word: None})


def _above(nodes):
    several = st.lists(nodes, min_size=1, max_size=3)
    wrappers = ["invert", "force_success", "force_failure", "once", "commit"]
    timed = [(key, "2 ticks") for key in ("timeout", "for", "cooldown")]
    timed += [(key, count) for key in ("retry", "repeat") for count in (2, "forever")]
    return st.one_of(
        st.builds(
            lambda key, children, memory: {key: children, "memory": memory},
            *(st.sampled_from(["selector", "sequence"]), several, st.booleans()),
        ),
        st.builds(
            lambda c, u: {"parallel": c, "until": u}, several, st.sampled_from(["all", "one"])
        ),
        st.builds(lambda children: {"random": children}, several),
        st.builds(lambda key, child: {key: child}, st.sampled_from(wrappers), nodes),
        st.builds(
            lambda pair, child: {pair[0]: pair[1], "do": child}, st.sampled_from(timed), nodes
        ),
        st.builds(lambda n, k, g: n | {k: g}, nodes, st.sampled_from(["if", "while"]), _GUARDS),
    )


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.recursive(_ENDS | st.just({"wait": "1 tick"}), _above, max_leaves=6))
def test_a_tree_never_gives_a_result_that_the_lint_rules_out(tree):
    text = yaml.safe_dump({"agent": "a", "tree": tree})
    spec, brain = load_agent_text(text, "<a>", OPTIONS), bt_ai.loads(text).brain()
    assert {brain.tick().name[0] for _ in range(12)} <= Outcomes(spec).of(spec.nodes[0])


def test_adding_to_a_shared_key_is_reported_only_for_a_simulation():
    text = "agent: a\nshared: {n: 0}\ntree:\n  set: {shared.n: shared.n + 1}  # lost-update\n"
    assert warnings_of(f"{text}uses: [steering]") == marked(text) != []
    assert warnings_of(text) == []


@pytest.mark.parametrize(
    "slot",
    [
        "{slot: bed, per: mine, max: 1, do: idle}  # redrawn",
        "{retry: 2, do: {slot: bed, per: mine, max: 1, do: idle}}",
    ],
)
def test_a_slot_is_not_asked_for_a_thing_that_is_chosen_anew_meanwhile(slot):
    text = agent_with(f"""
        sequence:
          - set: {{mine: "best(bed, where=holders(bed, it) == 0)"}}
          - {slot}""")
    text += "blackboard: {mine: none}"
    assert warnings_of(text) == marked(text)


@pytest.mark.parametrize(("kept", "mark"), [("", "  # redrawn"), ("mine or ", "")])
def test_nor_for_one_that_is_remembered_anew(kept, mark):
    text = agent_with(f"{{slot: bed, per: mine, max: 1, do: idle}}{mark}")
    text += f"remember:\n  mine: {kept}best(bed, lowest=holders(bed, it))"
    assert warnings_of(text) == marked(text)


def test_a_misspelt_metric_in_the_end_is_reported(project):
    project.write("a.yaml", "agent: a\ntree: {emit: delivered}")
    scenario = "scenario: s\nspawn: [{agent: a.yaml}]\nend: {when: metric(%s) > 3}"
    project.run("check", "--strict", project.write("s.yaml", scenario % "delivered"))
    result = project.run("check", project.write("s.yaml", scenario % "deliverd"))
    assert "s.yaml:3:" in result.output and "Did you mean 'delivered'?" in result.output


def test_a_key_that_a_legend_sets_counts_as_written(project):
    project.write("a.yaml", "agent: a\nblackboard: {side: 0}\ntree: {check: side == 1}")
    project.run("check", "--strict", "a.yaml", exit_code=1)
    legend = "{a: {agent: a.yaml, blackboard: {side: 1}}, A: rock}"
    project.write("s.yaml", f"scenario: s\nmap: {{plan: [a], legend: {legend}}}")
    project.run("check", "--strict", "a.yaml")
