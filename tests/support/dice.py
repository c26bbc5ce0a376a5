"""A small game to sweep, whose own Python notes each run and can fail, crash or hang on cue."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

AGENT = """
    agent: dice
    uses: [../code/leaves.py]
    params: {odds: 0.5, label: plain, fault: nothing}
    tree: {roll: {odds: odds, fault: fault}}
"""
LEAVES = """
    import os, pathlib, time
    import bt_ai
    from wording import EVENT

    NOTES = pathlib.Path({notes!r})

    @bt_ai.action
    def roll(agent, odds: float, fault):
        number = agent.random()
        if agent.time < 0.02:
            print("a leaf may print")
            name = f"{{odds}}-{{number}}"
            (NOTES / f"{{name}} {{os.getpid()}} {{time.time_ns()}}").write_text(__file__)
            while odds > 0.7 and (NOTES / "hold").exists():
                time.sleep(0.01)
            if fault == "raise" and number < 0.5:
                raise ValueError("unlucky")
            if fault == "crash" and number < 0.5:
                os._exit(7)
        if number < odds:
            agent.emit(EVENT)
"""
SWEEP = ["sweep", "game.yaml", "--grid", "dice.odds=0,0.5,0.9", "--seeds", "4"]


def write_game(project):
    Path("notes").mkdir()
    project.write(
        "game.yaml", "scenario: game\nspawn: {agent: ai/dice.yaml}\nend: {after: 9 ticks}"
    )
    project.write("ai/dice.yaml", AGENT)
    project.write("code/leaves.py", LEAVES.format(notes=str(Path("notes").absolute())))
    project.write("code/wording.py", "EVENT = 'win'")


def started():
    """The note that each run has left as it began."""
    return sorted(Path("notes").glob("* *"))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def running(module, *arguments, **options):
    plain = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    words = [sys.executable, "-m", module, *map(str, arguments)]
    with subprocess.Popen(words, env=plain, encoding="utf-8", **options) as process:
        try:
            yield process
        finally:
            process.kill()
