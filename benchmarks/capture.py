"""What the flight recorder and an attached debugger add to the update of a game with 200 brains.

    python benchmarks/capture.py

Two copies of each game take turns, one of them watched. Each figure is the ratio of their total CPU
time, so it includes the ticks in which frames are encoded, and the link's own thread.
"""

import math
import random
import subprocess
import sys
import time

import yardstick
from link import DEBUGGER

import bt_ai

BRAINS, ROUNDS, TICKS = 200, 12, 30
TARGETS = {"recorder": 0.30, "debugger": 0.50}
GUARD = """
agent: guard
params: {sight: 150, speed: 60, patience: 2}
blackboard: {post: 0, clue: none, clue_time: 0}
remember:
  noticed: sees_player(sight)
  clue: player_position if noticed else clue
  clue_time: time if noticed else clue_time
tree:
  selector:
    - {name: flee, while: self.health < 20, walk_to: {place: "self.route[0]", pace: 2 * speed}}
    - name: chase
      while: noticed
      parallel:
        - walk_to: {place: clue, pace: 2 * speed}
        - sequence: [wait: 0.5s, emit: shot]
    - name: search
      while: clue and time - clue_time < patience
      sequence: [walk_to: {place: clue, pace: speed}, wait: 1s]
    - name: patrol
      sequence:
        - walk_to: {place: "self.route[post]", pace: speed}
        - set: {post: (post + 1) % len(self.route)}
"""


class Guard:
    health, heading, radius = 100, 0.0, 12

    def __init__(self, player, chance):
        self.player = player
        self.route = [(chance.uniform(0, 900), chance.uniform(0, 700)) for _ in range(3)]
        self.position = self.route[-1]

    @bt_ai.condition
    def sees_player(self, within: float):
        return math.dist(self.position, self.player) < within

    @bt_ai.sense
    def player_position(self) -> bt_ai.Point:
        return tuple(self.player)

    @bt_ai.action
    def walk_to(self, place: bt_ai.Point, pace: float, brain):
        (x, y), left = self.position, math.dist(self.position, place)
        if left < 20:
            return bt_ai.Status.SUCCESS
        across, down, share = place[0] - x, place[1] - y, pace * brain.dt / left
        self.position = (x + across * share, y + down * share)
        self.heading = math.degrees(math.atan2(down, across))
        return bt_ai.Status.RUNNING


def guards():
    tree, player, chance = bt_ai.loads(GUARD, leaves=[Guard]), [0.0, 0.0], random.Random(0)
    brains = [tree.brain(Guard(player, chance), seed=seed) for seed in range(BRAINS)]

    def prepare():
        turn = brains[0].time
        player[:] = 450 + 350 * math.cos(turn), 350 + 280 * math.sin(turn)

    return brains, prepare


def bare_trees():
    """The yardstick: its leaves do nothing, and half of its agents change branch in each tick."""

    @bt_ai.action
    def act(agent):
        return bt_ai.Status.RUNNING

    tree, chance = bt_ai.loads(yardstick.TREE, leaves=[act]), random.Random(0)
    brains = [tree.brain(yardstick.Agent()) for _ in range(BRAINS)]

    def prepare():
        for brain in brains:
            vars(brain.agent).update({name: chance.random() for name in yardstick.ODDS})

    return brains, prepare


def seconds(game, is_paced):
    (brains, prepare), spent = game, 0.0
    for _ in range(TICKS):
        prepare()
        started = time.process_time()
        for brain in brains:
            brain.tick()
        if is_paced:  # as a game is, so that every tick is sent
            time.sleep(1 / 60)
        spent += time.process_time() - started
    started = time.process_time()
    time.sleep(0.2 if is_paced else 0)  # the link's thread has yet to send the last few ticks
    return spent + time.process_time() - started


def added(watched, alone, is_paced=False):
    rounds = [[seconds(game, is_paced) for game in (watched, alone)] for _ in range(ROUNDS)]
    with_it, without = map(sum, zip(*rounds, strict=True))
    return with_it / without - 1, without / (ROUNDS * TICKS)


def with_recorder(make):
    game = make()
    with bt_ai.record(game[0], last="2s") as recorder:
        result = added(game, make())
    if recorder.error:
        raise SystemExit(recorder.error)
    return result


def with_debugger(make):
    game = make()
    with bt_ai.serve(game[0]) as link:
        debugger = subprocess.Popen([sys.executable, "-c", DEBUGGER, str(link.port)])
        while not link.attached and debugger.poll() is None:
            time.sleep(0.01)
        result = added(game, make(), is_paced=True)
    if debugger.wait():
        raise SystemExit("the debugger failed")
    return result


def main():
    print("| 200 brains | Update | Recorder adds | Debugger adds |\n|---|---|---|---|")
    is_met = True
    for name, make in {"Guards": guards, "Yardstick": bare_trees}.items():
        (recorder, update), (debugger, _) = with_recorder(make), with_debugger(make)
        print(f"| {name} | {update * 1e3:.1f} ms | {recorder:.0%} | {debugger:.0%} |")
        is_met &= recorder < TARGETS["recorder"] and debugger < TARGETS["debugger"]
    print(f"Targets: under {TARGETS['recorder']:.0%} and {TARGETS['debugger']:.0%}.")
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
