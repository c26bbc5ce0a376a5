"""A kept run is never used once a file that it depends on has changed."""

import json
import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from bt_ai.sweep.grid import Job, read_grid
from bt_ai.sweep.plan import make_plan
from bt_ai.sweep.pool import WorkerPool

LEAF = """
    import importlib, pathlib
    import bt_ai

    @bt_ai.action
    def earn(agent):
        for _ in range({}):
            agent.emit("point")
"""


def sweep(project):
    result = project.run("sweep", "s.yaml", "--seeds", "1", "--ticks", "1", "--jobs", "1", "--json")
    return json.loads(result.stdout)["runs"][0]["metrics"]["point"], "are kept" in result.stderr


@pytest.mark.parametrize(
    ("file", "reading"),
    [
        ("src/tuning.py", "importlib.import_module('tun' + 'ing').N"),
        ("tuning.txt", "int(pathlib.Path('tuning.txt').read_text()[-1])"),
    ],
)
def test_a_file_that_is_first_read_during_a_run_counts(project, monkeypatch, file, reading):
    project.write("a.yaml", "agent: a\nuses: [./leaves.py]\ntree: earn")
    project.write("s.yaml", "scenario: s\nspawn: [{agent: a.yaml}]")
    project.write("leaves.py", LEAF.format(reading))
    stamp = project.write(file, "N = 1").stat().st_mtime
    monkeypatch.syspath_prepend(Path("src").absolute())
    assert [sweep(project), sweep(project)] == [(1, False), (1, True)]
    os.utime(project.write(file, "N = 7"), (stamp, stamp))  # Python's own cache would miss this
    assert sweep(project) == (7, False)


def test_files_of_one_name_in_two_folders_are_told_apart(project):
    spawn = "[{agent: red/a.yaml, count: 3}, {agent: blue/a.yaml}]"
    project.write("s.yaml", f"scenario: s\nspawn: {spawn}")
    for scorer, points in (("red", 3), ("blue", 1)):
        for team in ("red", "blue"):
            node = "{emit: point}" if team == scorer else "idle"
            project.write(f"{team}/a.yaml", f"agent: {team}\nuses: [./moves.yaml]\ntree: go")
            project.write(f"{team}/moves.yaml", f"subtrees: {{go: {{tree: {node}}}}}")
        assert sweep(project) == (points, False)


def test_a_level_travels_with_the_copies_that_a_cluster_gets(project):
    project.write("maps/cave.txt", "####\n#$$#\n####")
    project.write("s.yaml", "scenario: s\nmap: {file: maps/cave.txt, legend: {$: {kind: gem}}}")
    plan, _ = make_plan("s.yaml", read_grid((), "1"), {}, 1, "py_trees", (), True)
    Path("maps/cave.txt").unlink()
    with closing(WorkerPool(replace(plan, options={"gems": "count(gem)"}), copies=True)) as pool:
        assert pool.play(Job((), 0)).metrics == {"gems": 2}
