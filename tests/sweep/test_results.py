import csv
import io
import json
import math
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from scipy import stats

from bt_ai import UsageError
from bt_ai.sweep import tables
from bt_ai.sweep.grid import Job, read_grid
from bt_ai.sweep.plot import plot
from bt_ai.sweep.rows import Result
from bt_ai.sweep.store import open_store
from bt_ai.sweep.summary import mean_of, share_of, summarise


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("1, 2,3", ["1", "2", "3"]),
        ("0.1..0.3:0.1,100..200:100", ["0.1", "0.2", "0.3", "100", "200"]),
        ("-1..1.5:1", ["-1", "0", "1"]),
        ("80..120", ["80..120"]),
        ("[800, 600],[400,300]", ["[800, 600]", "[400,300]"]),
        ("'a,b',c", ["'a,b'", "c"]),
    ],
)
def test_grid_values_are_split_and_left_for_the_rules_of_set(written, values):
    assert read_grid([f"a.b={written}"], "1").axes == {"a.b": values}


@pytest.mark.parametrize(
    ("axis", "seeds"),
    [
        *((axis, "1") for axis in ("a", "a=1,,2", "a=1,1", "a=5..1:1", "a=1..5:0")),
        *(("a=1", seeds) for seeds in ("0", "5..1", "many", "99999999999")),
    ],
)
def test_a_grid_that_cannot_be_meant_is_refused(axis, seeds):
    with pytest.raises(UsageError):
        read_grid([axis], seeds)


def test_the_intervals_are_students_and_wilsons():
    values = [3, 9, 4, 4, 12]
    found, wanted = mean_of(values), stats.ttest_1samp(values, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(wanted)
    for wins in (0, 2, 5):
        found = share_of([1] * wins + [0] * (5 - wins))
        wanted = stats.binomtest(wins, 5).proportion_ci(method="wilson")
        assert (found.low, found.high) == pytest.approx(wanted)


def test_a_missing_event_counts_nothing_but_a_failure_or_a_nan_is_left_out():
    grid = read_grid([], "4")
    ran = [
        Result(metrics={"hit": 6}),
        Result(),
        Result(metrics={"hit": math.nan}),
        Result(error="!"),
    ]
    results = dict(zip(grid.jobs(), ran, strict=True))
    summary = summarise(grid, results)
    assert "hit 3 ± 38 (n=2)" in " ".join(tables.as_table(grid, summary, 80).split())
    parsed = json.loads(tables.as_json(grid, results, summary), parse_constant=pytest.fail)
    assert [run["metrics"] for run in parsed["runs"]] == [{"hit": 6}, {"hit": 0}, {"hit": None}, {}]


def test_no_cell_of_the_csv_is_a_formula_and_no_metric_hides_a_column():
    grid = read_grid(["a.b==1+1,-5,@x"], "1")
    ran = [Result(metrics={"+cmd": -2, "seed": 7}), Result(error=" =evil()"), Result()]
    text = tables.as_csv(grid, dict(zip(grid.jobs(), ran, strict=True)))
    assert list(csv.reader(io.StringIO(text))) == [
        ["a.b", "seed", "ticks", "over", "'+cmd", "metric.seed", "digest", "error"],
        ["'=1+1", "0", "0", "0", "-2", "7", "", ""],
        ["-5", "0", "", "", "", "", "", "' =evil()"],
        ["'@x", "0", "0", "0", "0", "0", "", ""],
    ]


@pytest.mark.parametrize("axes", [[], ["a=1"], ["a=x,[1, 2]", "b=1..8:1"], ["a=inf,3"]])
@pytest.mark.parametrize("values", [[0, 0], [math.nan, 1e-12], [-1e15, 5], [math.inf, math.nan]])
def test_any_results_can_be_plotted(axes, values):
    grid = read_grid(axes, "2")
    results = {job: Result(metrics={"x\ny": values[job.seed]}) for job in grid.jobs()}
    image = plot("title", grid, summarise(grid, results))
    assert image.convert("L").getextrema()[0] < 100


def test_a_store_of_version_1_is_read_and_a_newer_one_is_left_alone(tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name("version-1.sqlite"), tmp_path))
    job = Job((("tank.count", "2"), ("player.count", "1")), 3)
    with open_store(path, "sample") as store:
        found = store.results([job, job._replace(seed=4)])
    assert found == {job: Result(90, True, "abc", {"score": 40})}
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(UsageError, match="newer"), open_store(path, "sample"):
        pass


def test_a_plot_tells_letters_apart_that_are_not_ascii():
    grid = read_grid([], "1")
    summary = summarise(grid, {grid.jobs()[0]: Result()})
    assert len({plot(title, grid, summary).tobytes() for title in "éßЖ"}) == 3
