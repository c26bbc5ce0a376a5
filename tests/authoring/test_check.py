import json

import pytest

import bt_ai
from bt_ai.language import catalogue

GUARD = "agent: guard\nparams: {pace: 1}\nblackboard: {angry: false}\ntree: {if: angry, shout: }"
LEAVES = """
    import bt_ai

    @bt_ai.action
    def shout(agent, brain):
        brain.blackboard.update(angry=brain.params["pace"] > 1)

    ALL = [shout]
"""


def codes(project, *arguments):
    report = json.loads(project.run("check", "--json", *arguments).stdout)
    return [(each["file"], each["code"]) for each in report["diagnostics"]]


def test_the_bundled_files_give_no_warnings(project):
    output = project.run("check", "--strict", *catalogue.folders()).output
    files = [file for folder in catalogue.folders() for file in folder.rglob("*.yaml")]
    assert output == f"ok: {len(files)} files\n"


@pytest.mark.parametrize(
    ("text", "load"),
    [
        ("agent: a\nparams: {x: 1}\ntree:\n  sequnce: [idle, {wait: soon}]", bt_ai.load),
        ("agent: a\ntree: [", bt_ai.load),
        ("", bt_ai.load),
        ("scenario: s\nspawn: [{agent: nobody.yaml}]", bt_ai.Simulation.load),
    ],
)
def test_an_error_prints_exactly_the_text_of_the_load_error(project, text, load):
    with pytest.raises(bt_ai.LoadError) as raised:
        load(project.write("a.yaml", text))
    assert project.run("check", "a.yaml", exit_code=1).output == f"{raised.value}\n"


def test_json_locates_each_finding_and_one_bad_file_hides_no_other(project):
    project.write("a.yaml", "agent: a\ntree: idel")
    project.write("b.yaml", "agent: b\nparams: {x: 1}\ntree: idle")
    output = project.run("check", "a.yaml", "gone.yaml", "b.yaml", "--json", exit_code=1).stdout
    found = json.loads(output)["diagnostics"]
    assert [(d["file"], d["line"], d["column"], d["severity"]) for d in found] == [
        ("a.yaml", 2, 7, "error"),
        ("gone.yaml", 1, 1, "error"),
        ("b.yaml", 2, 13, "warning"),
    ]
    assert found[0]["fix"] == "Did you mean 'idle'?"


def test_a_warning_fails_only_a_strict_check(project):
    project.write("b.yaml", "agent: b\nparams: {x: 1}\ntree: idle")
    assert project.run("check", "b.yaml").output.startswith("b.yaml:2:13: warning: the param 'x'")
    project.run("check", "b.yaml", "--strict", exit_code=1)


def test_a_folder_is_searched_for_our_files_alone_and_each_finding_is_told_once(project):
    project.write("ai/b.yaml", "agent: b\nparams: {x: 1}\ntree: idle")
    project.write("s.yaml", "scenario: s\nspawn: [{agent: ai/../ai/b.yaml}]")
    project.write("test_api.yaml", "test_name: another tool's")
    project.write("mkdocs.yml", "site_name: !ENV x")
    project.write(".venv/c.yaml", "agent: broken")
    assert [code for _, code in codes(project, ".")] == ["unused"]
    project.write("empty/notes.txt", "")
    assert "holds no agents" in project.run("check", "empty", exit_code=1).output


def test_bundled_names_are_found_and_a_misspelt_one_is_corrected(project):
    assert project.run("check", "ripoff", "ripoff/tank.yaml").output == "ok: 2 files\n"
    assert "Did you mean 'ripoff'?" in project.run("check", "ripof", exit_code=1).output


@pytest.mark.parametrize("name", ["game_ai.py", "game_ai.py:ALL", "game_ai.py:shout", "ai_module"])
def test_leaves_names_the_games_python_whose_reads_and_writes_then_count(project, name):
    project.write("guard.yaml", GUARD)
    project.write("game_ai.py", LEAVES)
    project.write("ai_module.py", LEAVES)
    assert "shout" in project.run("check", "guard.yaml", exit_code=1).output
    assert codes(project, "guard.yaml", "--leaves", name) == []


def test_python_that_cannot_be_imported_is_named_with_its_line(project):
    project.write("bad.py", "\nx = 1\n1 / 0")
    output = project.run("check", "ripoff", "--leaves", "bad.py", exit_code=1).output
    assert "bad.py, line 2: ZeroDivisionError" in output


def test_no_python_runs_none(project):
    project.write("a.yaml", "agent: a\nuses: ./mark.py\ntree: idle")
    marker = project.write("mark.py", "open('ran', 'w').close()").with_name("ran")
    assert "would run" in project.run("check", ".", "--no-python", exit_code=1).output
    assert not marker.exists()
    project.run("check", ".")
    assert marker.exists()


def test_a_param_that_a_pack_reads_is_used(project):
    project.write(
        "glow.py",
        """
        from bt_ai.packs import Overlay, Pack
        pack = Pack("glow", overlays=[Overlay("halo", "ring", "ha" + "lo")])

        @pack.system("rules")
        def burn(world):
            world.param(world.rows("a"), "heat")
        """,
    )
    project.write("a.yaml", "agent: a\nuses: glow.py\nparams: {halo: 1, heat: 2, x: 3}\ntree: idle")
    (line, *_) = project.run("check", "a.yaml").output.splitlines()
    assert "'x'" in line
    assert codes(project, "a.yaml") == [("a.yaml", "unused")]


def test_a_key_that_a_scenario_sets_at_spawn_is_written(project):
    project.write("a.yaml", "agent: a\nblackboard: {boss: false}\ntree: {check: boss}")
    assert codes(project, "a.yaml") == [("a.yaml", "unwritten")]
    project.write("s.yaml", "scenario: s\nspawn: [{agent: a.yaml, blackboard: {boss: true}}]")
    assert codes(project, "a.yaml") == codes(project, "s.yaml") == []


def test_shared_keys_are_judged_over_the_whole_scenario(project):
    project.write("a.yaml", "agent: a\ntree: {check: shared.alarm}")
    project.write("b.yaml", "agent: b\ntree: {set: {shared.alarm: true}}")
    start = "scenario: s\nshared: {alarm: false, junk: 0}\n"
    project.write("s.yaml", start + "spawn: [{agent: a.yaml}]")
    assert codes(project, "a.yaml") == []
    assert codes(project, "s.yaml") == [("a.yaml", "unwritten"), ("s.yaml", "unused")]
    project.write("s.yaml", start + "allow: unused junk\nspawn: [{agent: a.yaml}, {agent: b.yaml}]")
    assert codes(project, "s.yaml") == []


def test_the_loaders_own_warnings_can_be_silenced_on_their_node(project):
    agent = "agent: a\nuses: steering\ntree:\n  seek: nearest(wolf)\n"
    project.write("s.yaml", "scenario: s\nspawn: [{agent: a.yaml}]")
    project.write("a.yaml", agent)
    assert codes(project, "s.yaml") == [("a.yaml", "absent-kind")]
    project.write("a.yaml", agent + "  allow: absent-kind")
    assert codes(project, "s.yaml") == []


def test_a_variant_with_its_own_tree_need_not_use_its_bases_params(project):
    project.write("a.yaml", "agent: a\nparams: {pause: 1}\ntree: {wait: pause}")
    project.write("b.yaml", "agent: b\nextends: a.yaml\ntree: idle")
    assert codes(project, ".") == []


def test_a_file_of_subtrees_may_use_its_callers_names_but_not_make_slips(project):
    library = """
        subtrees:
          patrol:
            params: {route: , laps: 2}
            tree:
              repeat: laps
              do:
                sequence:
                  - walk_to: route
                  - {if: "can_see(player) and hp > 3", set: {patrol: true}}
                  - wait: pause
    """
    project.write("moves.yaml", library)
    assert project.run("check", "moves.yaml").output == "ok: 1 file\n"
    project.write("moves.yaml", library.replace("sequence", "sequnce").replace("pause", "3 weeks"))
    output = project.run("check", "moves.yaml", exit_code=1).output
    assert [line.split(": ")[0] for line in output.splitlines()[::3]] == [
        "moves.yaml:7:9",
        "moves.yaml:10:19",
    ]


def test_a_yaml_test_is_checked_against_its_stage_without_being_run(project):
    test = "test: t\nstage: ripoff\ngiven: {kind: tank}\nexpect: {branch: %s}"
    project.write("test_tank.yaml", test % "avoid")
    assert project.run("check", ".").output == "ok: 1 file\n"
    project.write("test_tank.yaml", test % "avod")
    output = project.run("check", ".", exit_code=1).output
    assert output.startswith("test_tank.yaml:4:18: error:")
    assert "Did you mean 'avoid'?" in output
