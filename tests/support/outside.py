"""A user's project with a small tree, whose tests are run by a pytest of their own."""

import sys
from textwrap import dedent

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
    def __init__(self, pytester, monkeypatch):
        # pytester would forget all that was first imported meanwhile, and numpy's modules cannot
        # be imported twice. Only the project's own must go.
        monkeypatch.setattr("_pytest.pytester.SysModulesSnapshot.restore", self._forget_modules)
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

    def _forget_modules(self):
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(self.path)):
                del sys.modules[name]
