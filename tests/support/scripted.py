"""Leaves that follow a script and note what happens to them."""

import bt_ai
from bt_ai import Status

STATUSES = {"S": Status.SUCCESS, "F": Status.FAILURE, "R": Status.RUNNING}
LETTERS = {status: letter for letter, status in STATUSES.items()}


def at(script, tick):
    """The letter for a tick counted from 1. The last one repeats."""
    return script[min(tick, len(script)) - 1]


class Script:
    def __init__(self, results):
        self.tick = 0
        self.ticked, self.interrupted = [], []
        self.leaves = [self._leaf(name, letters) for name, letters in results.items()]

    def _leaf(self, name, letters):
        @bt_ai.action(name=name)
        def leaf(agent):
            try:
                while True:
                    self.ticked.append(name)
                    if at(letters, self.tick) != "R":
                        return STATUSES[at(letters, self.tick)]
                    yield
            except GeneratorExit:
                self.interrupted.append(f"!{name}")
                raise

        return leaf

    def next_tick(self):
        self.tick += 1
        self.ticked, self.interrupted = [], []

    def keep_order(self):
        """For this tick, notes each interruption where it happens."""
        self.interrupted = self.ticked

    def line(self, status):
        last = [] if self.interrupted is self.ticked else sorted(self.interrupted)
        return " ".join([LETTERS[status], *self.ticked, *last])
