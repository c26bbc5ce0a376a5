"""What a release wrote still opens, and goes on as it did there. make.py wrote the archive.

The other stored formats have their samples beside their own tests: golden traces in
testing/kit/golden, sweep stores in sweep, and more recordings in recording.
"""

import json
import re
import zipfile
from importlib.resources import files
from pathlib import Path

import pytest
from click.testing import CliRunner

import bt_ai
from bt_ai.cli.main import main
from support.promises import arithmetic, brain_steps, outcome

ARCHIVE = Path(__file__).with_name("release-0.1.0.zip")
with zipfile.ZipFile(ARCHIVE) as _archive:
    EXPECTED = json.loads(_archive.read("expected.json"))
GAMES = pytest.mark.parametrize("name", EXPECTED["games"])
ENGINES = pytest.mark.parametrize("engine", ["py_trees", "crowd"])


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(folder)
    return folder


def assert_ends_as_in_the_release(sim, name):
    expected = EXPECTED["games"][name]
    sim.step(expected["tick"] - sim.tick)
    found = outcome(sim)
    assert (found["tick"], found["kinds"]) == (expected["tick"], expected["kinds"])
    assert found["positions"] == pytest.approx(expected["positions"], abs=1e-3)
    if arithmetic() == EXPECTED["arithmetic"]:
        assert found["digest"] == expected["digest"]


@GAMES
@ENGINES
def test_a_games_files_give_the_run_that_they_gave(stored, name, engine):
    game = EXPECTED["games"][name]
    sim = bt_ai.Simulation.load(stored / game["file"], seed=game["seed"], engine=engine)
    assert_ends_as_in_the_release(sim, name)


@GAMES
@ENGINES
def test_a_snapshot_restores_into_the_bundled_game_and_runs_on(stored, name, engine):
    sim = bt_ai.Simulation.load(name, engine=engine)
    sim.restore(json.loads((stored / f"{name}.snapshot.json").read_text(encoding="utf-8")))
    assert_ends_as_in_the_release(sim, name)


@GAMES
def test_a_snapshot_restores_into_a_users_scenario_that_names_bundled_agents(stored, name):
    file = stored / EXPECTED["games"][name]["file"]
    text = re.sub(r"\w+\.yaml", rf"{file.parent.name}/\g<0>", file.read_text(encoding="utf-8"))
    sim = bt_ai.Simulation.loads(text)
    sim.restore(json.loads((stored / f"{name}.snapshot.json").read_text(encoding="utf-8")))
    assert_ends_as_in_the_release(sim, name)


def test_the_copies_that_old_snapshots_go_on_with_are_the_releases_files(stored):
    def files_in(folder):
        return {file.relative_to(folder): file.read_bytes() for file in folder.glob("*/*.yaml")}

    assert files_in(files("bt_ai.agents_yaml") / "_0.1") == files_in(stored / "games") != {}


def test_a_brains_snapshot_restores_and_runs_on(stored):
    brain = bt_ai.load(stored / "sentry.yaml").brain()
    brain.restore(json.loads((stored / "sentry.snapshot.json").read_text(encoding="utf-8")))
    assert brain_steps(brain, len(EXPECTED["brain"])) == EXPECTED["brain"]


def test_a_recording_gives_the_reasons_that_it_gave(stored, monkeypatch):
    monkeypatch.chdir(stored)
    result = CliRunner().invoke(main, EXPECTED["recording"]["command"])
    assert result.output == EXPECTED["recording"]["printed"]


def test_the_stubs_that_served_for_the_queen_still_do(bt):
    stubs = {"nearest": "marine", "distance": 100, "position_of": (1, 2)}
    queen = bt.tree("hive/queen.yaml", stubs=stubs)
    queen.tick()
    assert queen.branch == "call the hive"
