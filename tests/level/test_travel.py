"""A level in the tools: the debugger's session, recordings, pictures, sweeps and `check`."""

import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest
from PIL import ImageColor

import bt_ai
from bt_ai.render import solid_areas, strokes
from bt_ai.render.pictures import picture
from bt_ai.session.commands import Seek, Step
from bt_ai.session.opening import open_session
from bt_ai.sweep.grid import SettingsGrid
from bt_ai.sweep.plan import make_plan
from bt_ai.sweep.rows import Result
from bt_ai.sweep.worker import Workspace
from support.sessions import do, update_until, yard_in
from support.tiled import layer, objects, tmx

SCENARIO = "scenario: s\nmap: {file: maps/a.tmx, legend: {walker: walker.yaml}}\n"
TILESET = """<tileset><tile id="0"><properties>
<property name="solid" type="bool" value="true"/></properties></tile></tileset>"""


@pytest.fixture
def game(tmp_path, monkeypatch):
    (tmp_path / "game").mkdir()
    for project in yard_in(tmp_path / "game", monkeypatch):
        rock = objects("walls", '<object x="22" y="12" width="6" height="6"/>')
        marks = objects(
            "marks", '<object type="walker" x="15" y="15"/>', '<object name="odd" width="1"/>'
        )
        tileset = '<tileset firstgid="1" source="../sets/t.tsx"/>'
        project.write("maps/a.tmx", tmx(layer("ground"), rock, marks, tileset=tileset))
        project.write("sets/t.tsx", TILESET)
        project.write(
            "walker.yaml", "agent: walker\nuses: [steering]\nbody: {radius: 1}\ntree: wander"
        )
        project.write("s.yaml", SCENARIO)
        yield project


def test_saving_a_tileset_reloads_the_level_and_the_past_keeps_the_old_one(game):
    session = game.open("s.yaml", ticks=5, watch_files=True)
    game.edit("sets/t.tsx", "true", "false")
    update_until(session, lambda: not session.frame.scene.solid.tiles.any())
    assert len(do(session, Step(2)).frame.walls) == 4 + 4
    assert len(do(session, Seek(2)).frame.walls) == 6 + 4


def test_a_recording_has_the_level_without_its_files_and_draws_it(game):
    game.run("run", "s.yaml", "--ticks", "3", "--record", "a.btr")
    shutil.rmtree("maps")
    with closing(open_session("a.btr")) as session:
        frame = session.frame
    assert "<map" in frame.scene.sources[str(Path("maps/a.tmx"))]
    image = picture(frame.scene, frame, side=400)
    colours = [image.getpixel(point) for point in [(350, 150), (250, 150), (150, 250)]]
    assert colours == [
        ImageColor.getrgb(c) for c in (solid_areas.SOLID, solid_areas.SOLID, strokes.BACKGROUND)
    ]


def test_a_sweeps_worker_plays_from_copies_of_the_levels_files(game, tmp_path, monkeypatch):
    def play(sim, plan):
        sim.step(60)
        return Result(digest=sim.digest())

    plan, _ = make_plan("s.yaml", SettingsGrid({}, range(1)), {}, 60, "crowd", [], True)
    expected = play(bt_ai.Simulation.load("s.yaml"), plan).digest
    for folder in ("maps", "sets"):
        shutil.rmtree(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "addaudithook", lambda hook: None)  # one could never be removed
    found = Workspace(plan, str(tmp_path / "mirror")).result_of(play, {}, 0)
    assert (found.error, found.digest) == ("", expected)


def test_check_lists_what_is_ignored_unless_that_is_allowed(game):
    assert (
        "a.tmx:10:1: warning: the rectangle 'odd' is ignored" in game.run("check", "s.yaml").output
    )
    assert "ignored" not in game.run("run", "s.yaml", "--ticks", "1").output
    game.write("s.yaml", SCENARIO + "allow: [ignored]")
    assert "ignored" not in game.run("check", "s.yaml").output
