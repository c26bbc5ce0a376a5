"""What the agents of one kind did on each tick of a run, and the figures made from that."""

from collections import Counter

import numpy as np

from bt_ai import Simulation
from bt_ai.misbehaviour import signs
from bt_ai.simulation.simulation import run_of

SOON = 6
"""Ticks. Going back to a branch this soon after leaving it is a flicker."""


class Tracks:
    """Watches a simulation from now on. Each array has a row a tick and a column an agent."""

    def __init__(self, sim, kind):
        self._run, self._kind, self._samples = run_of(sim), kind, []
        self._run.watchers.append(self._note)

    def _note(self, run):
        world = run.world
        rows = world.rows(self._kind)
        columns = ("id", "branch", "asleep", "heading")
        sample = {name: world[name][rows] for name in columns}
        sample["speed"] = np.hypot(*world.velocity[rows].T)
        sample["x"], sample["y"] = world.position[rows].T
        self._samples.append(sample)

    def __getitem__(self, name):
        """NaN while an agent is not in play."""
        ids = np.unique(np.concatenate([sample["id"] for sample in self._samples]))
        found = np.full((len(self._samples), len(ids)), np.nan)
        for row, sample in zip(found, self._samples, strict=True):
            row[ids.searchsorted(sample["id"])] = sample[name]
        return found

    def seconds_awake(self):
        """Summed over the agents."""
        return (self["asleep"] == 0).sum() / self._run.world.rate

    def share_at_rest(self):
        speeds = self["speed"]
        return (speeds < 1).sum() / np.isfinite(speeds).sum()

    def returns(self):
        """Counts of going back to a branch that one had only just left, by pair of branches."""
        returns = Counter()
        for track in np.where(self["asleep"] == 0, self["branch"], -1).T:
            switches = np.flatnonzero(np.diff(track)) + 1
            left, entered = track[switches - 1], track[switches]
            is_back = (entered[1:] == left[:-1]) & (np.minimum(left[1:], entered[1:]) >= 0)
            at = np.flatnonzero(is_back & (np.diff(switches) <= SOON))
            returns.update(zip(left[at].tolist(), entered[at].tolist(), strict=True))
        return returns

    def returns_a_second(self):
        return self.returns().total() / self.seconds_awake()

    def naps_a_second(self):
        """How often one falls asleep or wakes, only to change back at once."""
        changes = (np.flatnonzero(np.abs(np.diff(track)) > 0) for track in self["asleep"].T)
        return sum((np.diff(ticks) <= SOON).sum() for ticks in changes) / self.seconds_awake()

    def most_switches_in_a_second(self):
        switched = np.abs(np.diff(self["branch"], axis=0)) > 0
        so_far, rate = switched.cumsum(axis=0), round(self._run.world.rate)
        return int((so_far[rate:] - so_far[:-rate]).max())

    def reversals_a_second(self, swing=0.0):
        """How often one's turning goes from left to right or back, between swings of some size."""
        reversals = 0
        for turns in ((np.diff(self["heading"], axis=0) + 180) % 360 - 180).T:
            turns = turns[np.abs(turns) > 0.05]
            starts = np.flatnonzero(np.diff(np.sign(turns), prepend=0))
            is_large = np.abs(np.add.reduceat(turns, starts)) >= swing if len(turns) else turns > 0
            reversals += (is_large[1:] & is_large[:-1]).sum()
        return reversals / self.seconds_awake()

    def visible_reversals_a_second(self):
        """As `bt-ai hunt` counts them."""
        return self.reversals_a_second(signs.JITTER_SWING)

    def changes_of_step(self):
        """For one who walks in eight directions: how many ticks it kept to each, or stood."""
        steps = np.sign(np.diff(self["x"], axis=0)) + 3 * np.sign(np.diff(self["y"], axis=0))
        changed = (np.flatnonzero(np.abs(np.diff(track)) > 0) for track in steps.T)
        return np.concatenate([np.diff(ticks) for ticks in changed])

    def share_nearer_than(self, gap, every=10):
        """How much of the time one that is awake has its centre within `gap` of another's."""
        near = total = 0
        for sample in self._samples[::every]:
            places = (sample["x"] + 1j * sample["y"])[~sample["asleep"]]
            near += ((np.abs(places[:, None] - places) < gap).sum(axis=1) > 1).sum()
            total += len(places)
        return near / total


def play(name, seed, seconds, *kinds, set=None, engine="crowd"):
    """Returns the simulation, and the tracks of each kind."""
    sim = Simulation.load(name, seed=seed, engine=engine, set=set)
    tracks = [Tracks(sim, kind) for kind in kinds]
    sim.step(round(seconds * run_of(sim).world.rate))
    return sim, *tracks
