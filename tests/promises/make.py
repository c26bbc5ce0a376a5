"""Writes the files that hold later versions to a release's two promises.

Run it once for each release, with the Python that has that release installed:

    PYTHONPATH=tests RELEASE/.venv/bin/python -P tests/promises/make.py

What it has written is never written again. An entry is edited only to correct a wrong result.
"""

import json
import subprocess
import sys
import tempfile
import zipfile
from importlib.resources import files
from pathlib import Path

import bt_ai
from support.promises import arithmetic, brain_steps, outcome, public_surface

SAVED_AT, ENDS_AT, SEED = 40, 60, 3
SENTRY = """agent: sentry
params: {patience: 0.4}
blackboard: {rounds: 0, post: [1, 2]}
tree:
  selector:
    - {name: rest, if: rounds > 2, cooldown: 1s, do: {sequence: [{wait: 0.3s}, {set: {rounds: 0}}]}}
    - name: walk
      sequence:
        - random: [{wait: patience}, {repeat: 2, do: {wait: 0.1s}}]
        - set: {rounds: rounds + 1}
"""
WHY = ["why", "run.btr", "--tick", "20", "--agent", "11"]


def write_games(folder):
    expected = {}
    for file in sorted(Path(files("bt_ai.agents_yaml")).glob("*/*.yaml")):
        copy = folder / "games" / file.parent.name / file.name
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file.read_bytes())
    for file in sorted(folder.glob("games/*/*.scenario.yaml")):
        name = file.name.removesuffix(".scenario.yaml")
        sim = bt_ai.Simulation.load(file, seed=SEED)
        sim.step(SAVED_AT)
        (folder / f"{name}.snapshot.json").write_text(json.dumps(sim.snapshot()), encoding="utf-8")
        sim.step(ENDS_AT - SAVED_AT)
        expected[name] = {"file": file.relative_to(folder).as_posix(), "seed": SEED, **outcome(sim)}
    return expected


def write_brain(folder):
    (folder / "sentry.yaml").write_text(SENTRY, encoding="utf-8")
    brain = bt_ai.load(folder / "sentry.yaml").brain(seed=SEED)
    brain_steps(brain, 14)
    (folder / "sentry.snapshot.json").write_text(json.dumps(brain.snapshot()), encoding="utf-8")
    return brain_steps(brain, 30)


def write_recording(folder):
    def command(*words):
        line = [sys.executable, "-m", "bt_ai", *words]
        return subprocess.check_output(line, cwd=folder, encoding="utf-8")

    command("run", "games/ripoff/ripoff.scenario.yaml", "--ticks", "30", "--record", "run.btr")
    return {"command": WHY, "printed": command(*WHY)}


def main():
    stem = Path(__file__).with_name(f"release-{bt_ai.__version__}")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        expected = {"arithmetic": arithmetic(), "games": write_games(folder)}
        expected |= {"brain": write_brain(folder), "recording": write_recording(folder)}
        (folder / "expected.json").write_text(json.dumps(expected), encoding="utf-8")
        with zipfile.ZipFile(f"{stem}.zip", "x", zipfile.ZIP_LZMA) as archive:
            for file in sorted(path for path in folder.rglob("*") if path.is_file()):
                archive.write(file, file.relative_to(folder))
    lines = [f"{json.dumps(name)}: {json.dumps(each)}" for name, each in public_surface().items()]
    with Path(f"{stem}.json").open("x", encoding="utf-8") as file:
        file.write("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
