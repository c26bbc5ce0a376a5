import csv
import json
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from PIL import Image

import bt_ai
from support.dice import SWEEP, running, started, wait_until, write_game

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture(autouse=True)
def game(project, monkeypatch):
    monkeypatch.delitem(sys.modules, "wording", raising=False)
    write_game(project)


def rows(name):
    with Path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def kept():
    with closing(sqlite3.connect(".bt-ai/sweeps.sqlite", timeout=60)) as database:
        return database.execute("SELECT count(*) FROM runs").fetchone()[0]


def assert_true_to_the_api(found):
    assert [(row["dice.odds"], row["seed"]) for row in found] == [
        (odds, seed) for odds in ("0", "0.5", "0.9") for seed in "0123"
    ]
    for row in found:
        settings = {"dice.odds": float(row["dice.odds"])}
        sim = bt_ai.Simulation.load("game.yaml", seed=int(row["seed"]), set=settings)
        sim.step(100)
        assert (int(row["win"]), row["digest"]) == (sim.metrics.get("win", 0), sim.digest())


def test_one_process_and_two_give_the_rows_that_the_api_gives(project):
    table = project.run(*SWEEP, "--jobs", "1", "--csv", "one.csv", "--plot", "plot.png").stdout
    project.run(*SWEEP, "--jobs", "2", "--csv", "two.csv", "--fresh")
    assert len(started()) == 24
    assert rows("one.csv") == rows("two.csv")
    assert_true_to_the_api(rows("one.csv"))
    assert "0 9 100% (51% to 100%) 100% (51% to 100%) 0 0.5 9" in " ".join(table.split())
    with Image.open("plot.png") as image:
        assert (0, 0x72, 0xB2) in {colour for _, colour in image.getcolors(1 << 20)}


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_sweep_goes_on_without_loss_or_repeats(project, how):
    hold = project.write("notes/hold", "")
    with running("bt_ai", *SWEEP, "--jobs", "1", "--csv", "all.csv", **PIPES) as sweep:
        wait_until(lambda: len(started()) == 3 and kept() == 2)
        sweep.send_signal(getattr(signal, how))
        # The worker holds this pipe too, so its end shows that none is left behind.
        _, said = sweep.communicate(timeout=120)
    if how == "SIGINT":
        assert (sweep.returncode, "Interrupted after 2 of 12 runs" in said) == (130, True)
    hold.unlink()
    assert "2 of 12 runs are kept" in project.run(*SWEEP, "--jobs", "1", "--csv", "all.csv").stderr
    assert len(started()) == 12 + 1  # the one that was cut off
    assert_true_to_the_api(rows("all.csv"))


def test_kept_runs_are_used_until_a_file_changes(project):
    sweep = ["sweep", "game.yaml", "--jobs", "1", "--json", "--seeds"]
    project.run(*sweep, "2")
    project.run(*sweep, "1..2")
    assert len(started()) == 3
    project.write("code/wording.py", "EVENT = 'triumph'")
    assert "triumph" in json.loads(project.run(*sweep, "2").stdout)["points"][0]["metrics"]
    assert len(started()) == 5


def test_leaves_that_a_game_passes_in_reach_the_workers_with_the_other_options(project):
    project.write(
        "ai/dice.yaml", "agent: dice\nparams: {odds: 0}\ntree: {roll: {odds: odds, fault: 0}}"
    )
    options = ["--leaves", "code/leaves.py:roll", "--set", "dice.odds=1", "--engine", "crowd"]
    options += ["--seeds", "1", "--ticks", "5", "--metric", "win"]
    assert project.run("sweep", "game.yaml", *options).stdout.split()[-4:] == [
        "metric",
        "mean",
        "win",
        "5",
    ]


def test_yaml_that_is_edited_during_a_sweep_does_not_change_it(project):
    hold = project.write("notes/hold", "")
    with running("bt_ai", *SWEEP, "--jobs", "1", "--csv", "all.csv", **PIPES) as sweep:
        wait_until(lambda: len(started()) == 3)
        project.write("ai/dice.yaml", "agent: half typed")
        hold.unlink()
        sweep.communicate(timeout=120)
    assert (sweep.returncode, len(rows("all.csv"))) == (0, 12)


def test_a_run_that_raises_or_crashes_is_reported_with_its_seed_and_stops_no_other(project):
    arguments = ["--grid", "dice.fault=nothing,raise,crash", "--seeds", "3", "--csv", "all.csv"]
    said = project.run("sweep", "game.yaml", *arguments, "--jobs", "1", exit_code=1).stderr
    draws = {note.name.split()[0] for note in started()}
    unlucky = sum(float(draw.partition("-")[2]) < 0.5 for draw in draws)
    failed = [row for row in rows("all.csv") if row["error"]]
    assert 0 < len(failed) == 2 * unlucky < 6
    assert kept() == 9 - len(failed)
    seed = failed[0]["seed"]
    assert f"seed {seed}, dice.fault=raise: {Path('ai/dice.yaml')}:4:7" in said
    assert f"seed {seed}, dice.fault=crash: its process died, with exit code 7" in said
    assert f"bt-ai run game.yaml --seed {seed} --ticks 9 --set dice.fault=raise" in said


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["--grid", "dice.ods=1,2"], "Did you mean 'dice.odds'?"),
        (["--grid", "dice.odds=1,high"], "'odds' cannot be text"),
        (["--grid", "dice.odds=1", "--set", "dice.odds=2"], "given twice"),
        (["--csv", "nowhere/a.csv"], "no such folder"),
        (["--plot", "a.pdf"], "a.png"),
        (["--metric", "a=count(dise)"], "--metric a:1:7: error: this stage has no 'dise'"),
        (["--metric", "a=count(dice) > 0, tick > 0"], "must be a number"),
        (["--metric", "count(dice) > 0"], "needs a name"),
        (["--metric", "over=tick"], "already"),
        (["--store", "game.yaml"], "not a database"),
        (["--scheduler", "tcp://127.0.0.1:1", "--jobs", "2"], "cannot go with"),
    ],
)
def test_a_slip_is_refused_before_anything_is_run(project, arguments, told):
    assert told in project.run("sweep", "game.yaml", *arguments, exit_code=1).stderr
    assert not started()


def test_a_cluster_that_loses_a_worker_gives_the_same_rows_from_copies_of_the_files(
    project, tmp_path_factory
):
    pytest.importorskip("distributed")
    Path("code").rename("real")  # the leaves' helper must be sent though it is behind a link
    Path("code").symlink_to("real")
    elsewhere, hold = tmp_path_factory.mktemp("cluster"), project.write("notes/hold", "")
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    card = elsewhere / "scheduler.json"
    with ExitStack() as stack:

        def dask(*arguments):
            words = ["dask", *arguments, *loopback]
            return stack.enter_context(running(*words, cwd=elsewhere, stderr=subprocess.DEVNULL))

        dask("scheduler", "--port", "0", "--scheduler-file", card)
        wait_until(lambda: card.exists() and card.read_bytes().endswith(b"}"))
        address = json.loads(card.read_bytes())["address"]
        worker = ["worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", "."]
        first = dask(*worker)
        arguments = [*SWEEP, "--scheduler", address, "--csv", "all.csv"]
        sweep = stack.enter_context(running("bt_ai", *arguments, **PIPES))
        wait_until(lambda: any(note.name.startswith("0.9") for note in started()))
        dask(*worker)
        first.kill()  # in the middle of a run
        first.wait()
        hold.unlink()
        _, said = sweep.communicate(timeout=240)
    assert sweep.returncode == 0, said
    assert len(started()) > 12
    copies = {Path(note.read_text(encoding="utf-8")) for note in started()} - {Path()}
    assert len(copies) == 2
    assert not any(copy.is_relative_to(Path.cwd()) for copy in copies)
    assert_true_to_the_api(rows("all.csv"))


def test_time_in_a_branch_is_a_metric_that_is_shown_only_when_named(project):
    tree = "{selector: [{name: early, while: tick <= 25, idle: }, {name: late, idle: }]}"
    Path("clock.yaml").write_text(f"agent: clock\ntree: {tree}", encoding="utf-8")
    Path("day.yaml").write_text("scenario: day\nspawn: [{agent: clock.yaml}]", encoding="utf-8")
    sweep = ["sweep", "day.yaml", "--seeds", "1", "--ticks", "100", "--jobs", "1"]
    assert "branch." not in project.run(*sweep, "--csv", "day.csv").stdout
    assert rows("day.csv")[0]["branch.clock.early"] == "0.25"
    table = project.run(*sweep, "--metric", "branch.clock.late").stdout
    assert table.split()[-2:] == ["branch.clock.late", "0.75"]


def test_a_metric_of_ones_own_is_measured_and_timing_out_is_told_from_ending(project):
    ending = "end: {after: 2 ticks, when: metric(win) == 2}"
    project.write("game.yaml", f"scenario: game\nspawn: {{agent: ai/dice.yaml}}\n{ending}")
    sweep = ["sweep", "game.yaml", "--grid", "dice.odds=0,1", "--seeds", "2", "--jobs", "1"]
    sweep += [
        "--metric",
        "won=count(dice, where=it.odds == 1) > 0",
        "--metric",
        "worth = metric(win) * 2.5",
    ]
    table = project.run(*sweep, "--metric", "timed_out", "--csv", "all.csv").stdout
    assert table.splitlines()[-3:] == [
        "dice.odds   won                  worth   timed_out",
        "0           0% (0% to 66%)       0       100% (34% to 100%)",
        "1           100% (34% to 100%)   5       0% (0% to 66%)",
    ]
    first = rows("all.csv")
    assert [(row["over"], row["timed_out"]) for row in first[1:3]] == [("1", "1"), ("1", "0")]
    assert "4 of 4 runs are kept" in project.run(*sweep, "--csv", "all.csv").stderr
    assert rows("all.csv") == first
