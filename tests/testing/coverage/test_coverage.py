import pytest

pytest_plugins = ["pytester"]

TESTS = """
    import bt_ai

    def test_patrol(bt):
        bt.tree("guard.yaml").step()

    def test_flee_without_the_fixture():
        brain = bt_ai.load("guard.yaml").brain()
        brain.blackboard["hp"] = 1
        brain.tick()
"""
LCOV = (
    "TN: SF:guard.yaml BRDA:6,0,0,1 BRDA:6,0,1,1 BRDA:9,1,0,1 BRDA:9,1,1,0 BRF:4 BRH:3 "
    "DA:4,1 DA:5,1 DA:6,1 DA:8,1 DA:9,1 DA:11,0 DA:12,0 DA:13,1 LF:8 LH:6 end_of_record"
)


@pytest.fixture(autouse=True)
def tests(outside):
    outside.write("test_it.py", TESTS)


@pytest.mark.parametrize("workers", [[], ["-n", "2"]])
def test_what_is_missed_is_reported_by_line_and_as_lcov(outside, workers):
    printed = outside.printed("--bt-cov", "--bt-cov-lcov=out/trees.lcov", *workers, passed=2)
    assert (
        "guard.yaml 4/6 3/4 70% Total 4/6 3/4 70% "
        "guard.yaml:9: 'if' of fight was never true "
        "guard.yaml:11: emit was never ticked guard.yaml:12: wait was never ticked"
    ) in printed
    assert (outside.path / "out/trees.lcov").read_text(encoding="utf-8").split() == LCOV.split()


def test_a_threshold_fails_the_run(outside):
    assert outside.pytest("--bt-cov-fail-under=70").ret == 0
    result = outside.pytest("--bt-cov-fail-under=70.1")
    assert result.ret == 1
    assert "Tree coverage is 70%, below 70.1%." in result.outlines


def test_trees_that_no_test_loads_count_but_installed_ones_do_not(outside):
    outside.write("more/idle.yaml", "agent: idler\ntree: idle")
    outside.write("more/embedded.yaml", "agent: hero\ntree: leaf_of_the_game")
    outside.write("env/pyvenv.cfg", "")
    outside.write("env/theirs.yaml", "agent: theirs\ntree: idle")
    outside.write("test_more.py", "def test_it(bt): bt.stage('ripoff').step()")
    printed = outside.printed("--bt-cov", passed=3)
    assert "more/idle.yaml:2: idle was never ticked" in printed
    assert "more/embedded.yaml:1: the whole tree was never ticked" in printed
    assert "theirs" not in printed and "tank.yaml" not in printed


def test_a_bundled_file_can_be_named_and_both_engines_cover_it_alike(outside):
    outside.write("test_it.py", "def test_it(bt): bt.stage('ripoff').step()")
    for engine in ("py_trees", "crowd"):
        printed = outside.printed("--bt-cov-source=ripoff/tank.yaml", f"--bt-engine={engine}")
        assert "'while' of avoid was never false" in printed
        assert "guard.yaml" not in printed


def test_a_stubbed_node_is_not_covered(outside):
    outside.write(
        "test_it.py", "def test_it(bt): bt.tree('guard.yaml', stubs={'flee': 1>0}).step()"
    )
    assert "guard.yaml:5: flee was never ticked" in outside.printed("--bt-cov", passed=1)


def test_a_source_that_is_not_there_is_an_error(outside):
    result = outside.pytest("--bt-cov-source=gaurd.yaml")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "there is no file or folder 'gaurd.yaml'" in result.stderr.str()


def test_a_line_whose_guard_was_tested_has_a_hit_as_lcov_2_demands(outside):
    tree = "{selector: [{name: fight, if: hp > 400, selector: [idle, fail]}, idle]}"
    outside.write("guard.yaml", f"agent: guard\nblackboard: {{hp: 0}}\ntree: {tree}")
    outside.pytest("--bt-cov-lcov=trees.lcov", passed=2)
    lines = (outside.path / "trees.lcov").read_text(encoding="utf-8").split()
    assert {"BRDA:3,0,0,1", "DA:3,1"} <= set(lines)


def test_the_report_replaces_no_file_of_another_sort(outside):
    before = (outside.path / "guard.yaml").read_bytes()
    assert "would be overwritten" in outside.printed("--bt-cov-lcov=guard.yaml")
    assert (outside.path / "guard.yaml").read_bytes() == before


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
def test_remember_handlers_hooks_and_transitions_are_covered_too(outside, engine):
    guard = """
        agent: guard
        blackboard: {hp: 9}
        remember:
          alert: tick == 2 or hp < 3
          clue: tick if hp > 50 else clue
          late: tick > 1
        handlers:
          - {on: hit, set: {hp: hp - 1}}
        tree:
          states:
            - {name: calm, on_exit: succeed, idle: , next: {to: angry, if: alert}}
            - name: angry
              next: {to: calm, after: 9s}
              selector:
                - {name: flinch, on: hit, idle: }
                - {disabled: true, fail: }
                - {name: fight, on_exit: {emit: done}, idle: }
    """
    outside.write("guard.yaml", guard)
    test = "def test_it(bt): s = bt.stage('guard.yaml'); s.spawn('guard'); s.step(3)"
    outside.write("test_it.py", test)
    lines = outside.pytest("--bt-cov", f"--bt-engine={engine}", passed=1).outlines
    assert [line.partition(":")[2] for line in lines if line.startswith("guard.yaml:")] == [
        "4: hp < 3 in remembered alert was never true",
        "5: hp > 50 in remembered clue was never true",
        "8: set was never ticked",
        "13: angry -> calm was never taken",
        "15: 'on' of flinch was never true",
        "17: emit was never ticked",
    ]
