"""A small scenario on disk, and ways to drive a session on it."""

import time
from pathlib import Path

from bt_ai import Simulation
from bt_ai.session.commands import Step
from bt_ai.session.live import LiveSession
from bt_ai.simulation.digest import digest as digest_of
from support.project import Project

GUARD, THIEF = 1, 2
"""The thief walks up at one unit a tick from 100 away, and is within sight from tick 52."""
FILES = {
    "guard.yaml": """
        agent: guard
        uses: [steering]
        params:
          sight: 50   # how far it sees
        blackboard: {alarms: 0}
        body: {max_speed: 30}
        tree:
          name: root
          selector:
            - name: chase
              while: distance(nearest(thief)) < sight
              sequence:
                - set: {alarms: alarms + 1}
                - emit: alarm
                - seek: nearest(thief)
            - name: rest
              idle:
        """,
    "thief.yaml": """
        agent: thief
        body: {coasts: true}
        tree: idle
        """,
    "yard.yaml": """
        scenario: yard
        world: {size: [1000, 400], edges: open}
        shared: {mood: calm}
        spawn:
          - {agent: guard.yaml, at: [200, 100]}
          - {agent: thief.yaml, at: [100, 100], heading: 0, speed: 60}
        """,
}


class Yard(Project):
    def __init__(self):
        self.opened = []
        for name, text in FILES.items():
            self.write(name, text)

    def edit(self, name, old, new):
        data = Path(name).read_bytes()
        assert old.encode() in data
        Path(name).write_bytes(data.replace(old.encode(), new.encode()))

    def open(self, scenario="yard.yaml", ticks=0, *, watch_files=False, memory=10**9, **options):
        simulation = Simulation.load(scenario, **options)
        session = LiveSession(simulation, watch_files=watch_files, memory=memory)
        self.opened.append(session)
        return do(session, Step(ticks))

    def with_leaves(self, tree, code, blackboard="{}"):
        """Replaces the guard's tree with one that uses leaves of its own."""
        self.write("leaves.py", code)
        head = f"agent: guard\nuses: [./leaves.py]\nblackboard: {blackboard}\n"
        self.write("guard.yaml", f"{head}tree: {tree}\n")


def yard_in(folder, monkeypatch):
    """The body of a fixture."""
    monkeypatch.chdir(folder)
    yard = Yard()
    yield yard
    for session in yard.opened:
        session.close()


def do(session, *commands):
    for command in commands:
        assert session.send(command) == ""
        session.run_until_idle()
    assert [notice.text for notice in session._playhead.notices if notice.level == "error"] == []
    return session


def digests(session, ticks):
    return [digest_of(do(session, Step()).run) for _ in range(ticks)]


def update_until(session, holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline, session.status
        session.update()
        time.sleep(0.002)


def position(frame, id):
    return tuple(frame.columns["position"][frame.row(id)].round(6).tolist())
