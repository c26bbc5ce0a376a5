import sys
from pathlib import Path

from support.manual import follow

PAGE = Path(__file__).parents[2] / "docs" / "packs.md"
BOTH_ENGINES = """
import bt_ai
from bt_ai.simulation.simulation import run_of

text = "scenario: mine\\nspawn: [{agent: pasture/sheep.yaml, count: 9}, {kind: grass, count: 90}]"
sims = [bt_ai.Simulation.loads(text, engine=engine) for engine in ("py_trees", "crowd")]
for sim in sims:
    sim.step(150)
print(len({sim.digest() for sim in sims}), sims[0].metrics["grazed"] > 0)
print([overlay.label for pack in run_of(sims[0]).spec.packs for overlay in pack.overlays])
"""


def test_the_pack_that_the_manual_teaches_installs_and_plays_on_both_engines(tmp_path):
    target, work = tmp_path / "installed", tmp_path / "work"
    work.mkdir()

    def install(reader, words):
        offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
        done = reader.run([sys.executable, "-m", *words, *offline, "--target", str(target)])
        assert done.returncode == 0, done.stdout

    reader = follow(PAGE, work, instead={"pip install": install}, env={"PYTHONPATH": str(target)})
    assert "bt-ai run pasture" in reader.done
    output = reader.run([sys.executable, "-P", "-c", BOTH_ENGINES]).stdout
    assert output.splitlines() == ["1 True", "['path', 'sight']"]
