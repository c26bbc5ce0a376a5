"""A user's project with a small tree, whose tests are run by a pytest of their own."""

import importlib
from textwrap import dedent

from bt_ai import Simulation

# pytester forgets the modules first imported in an inner run, and numpy cannot be imported twice.
_NEEDED = ("crowd.engine", "trace.tape", "testing.preloads", "testing.coverage")

GUARD = """\
agent: guard
blackboard: {hp: 100, alarm: false}
tree:
  selector:
    - name: flee
      while: hp < 30
      idle:
    - name: fight
      if: alarm
      sequence:
        - emit: shout
        - wait: 3 ticks
    - name: patrol
      idle:
"""


class Outside:
    def __init__(self, pytester):
        for name in _NEEDED:
            importlib.import_module(f"bt_ai.{name}")
        Simulation.load("ripoff").step()
        self.pytester, self.path = pytester, pytester.path
        self.write("guard.yaml", GUARD)
        self.write(
            "pytest.ini",
            "[pytest]\naddopts = -p no:anyio -p no:hypothesispytest -p no:cacheprovider",
        )

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def pytest(self, *arguments, **outcomes):
        result = self.pytester.runpytest("-q", "--tb=short", "-rN", *arguments)
        if outcomes:
            result.assert_outcomes(**outcomes)
        return result

    def printed(self, *arguments, **outcomes):
        """What pytest prints, with each run of white space as one space."""
        return " ".join(self.pytest(*arguments, **outcomes).stdout.str().split())
