"""The crowd engine's composite nodes, each of which ticks many agents at once.

Each gives, for every agent, what its py_trees form gives.
"""

from __future__ import annotations

import numpy as np

from bt_ai.chance import draw
from bt_ai.crowd.expressions import ArrayCompiler
from bt_ai.crowd.masks import Result, anyone, without
from bt_ai.crowd.node import Node
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch


class Selector(Node):
    """`selector`: each child is ticked for those whom no higher one has taken."""

    def run(self, mask: Array) -> Result:
        running = succeeded = skipping = self.crowd.walk.nobody
        if self.spec.memory or self.code.commits:
            for child in self.children:
                skipping = skipping | child.running
            skipping = skipping & (mask if self.spec.memory else self.held(mask))
        asking, passed_over = without(mask, skipping), []
        for child in self.children:
            if skipping is not self.crowd.walk.nobody:
                asking = asking | (skipping & child.running)
            passed_over.append(running | succeeded)
            runs, wins = child.tick(asking)
            running, succeeded = running | runs, succeeded | wins
            asking = without(asking, runs | wins)
        for child, decided in zip(self.children[1:], passed_over[1:], strict=True):
            if anyone(child.running):
                child.interrupt(without(decided, self.crowd.walk.failed))
        return running, succeeded


class Sequence(Node):
    """The `sequence` node for many agents: ticks its children in order while they succeed.

    With memory, an agent's place is the child that has it marked.
    """

    def run(self, mask: Array) -> Result:
        running, going, memory = self.crowd.walk.nobody, mask, self.spec.memory
        for child in self.children if memory else ():
            going = without(going, child.marked)
        for child in self.children:
            if memory:
                going = going | (mask & child.marked)
            elif going is not mask and anyone(child.running):
                child.interrupt(without(mask, going | self.crowd.walk.failed))
            runs, going = child.tick(going)
            running = running | runs
            if memory:
                child.marked = without(child.marked, mask) | runs
        return running, going

    def forget(self, mask: Array) -> None:
        for child in () if self.spec.resume else self.children:
            child.marked = without(child.marked, mask)

    def resume(self) -> None:
        free = np.full(len(self.running), self.spec.memory) & (self.running | self.spec.resume)
        for child in self.children:
            child.marked = (child.marked | child.running) & free
            free = without(free, child.marked)


class _Marking(Node):
    """The base of composites that mark children for each agent, until the composite's run ends."""

    def forget(self, mask: Array) -> None:
        for child in self.children:
            child.marked = without(child.marked, mask)

    def resume(self) -> None:
        self.forget(~self.running)


class Parallel(_Marking):
    """The `parallel` node for many agents: ticks its children side by side.

    It marks the children that have succeeded.
    """

    def run(self, mask: Array) -> Result:
        walk = self.crowd.walk
        failed, any_done, all_done = walk.nobody, walk.nobody, mask
        for child in self.children:
            asked = without(mask, child.marked)
            runs, wins = child.tick(asked)
            child.marked = child.marked | wins
            failed = failed | without(asked, runs | wins)
            any_done, all_done = any_done | child.marked, all_done & child.marked
        done = any_done & mask if self.spec.until == "one" and self.children else all_done
        ended = without(done | failed, walk.failed)
        if anyone(ended):
            self.stop_inside(ended, True)
        return without(mask, ended), without(done, failed)


class _Ranking(Node):
    """A composite in which each agent tries the children in an order of its own."""

    def compile(self) -> None:
        ranks = [child.spec.score or child.spec.weight for child in self.children]
        compiler = ArrayCompiler(self.crowd, self.blame)
        self.ranks = [compiler.number(rank) if rank else None for rank in ranks]

    def tick_choices(self, members: Array, choices: Array) -> Result:
        """Ticks, for each of the members, the child that it has chosen."""
        walk = self.crowd.walk
        running = succeeded = walk.nobody
        for place in _places(choices):
            runs, wins = self.children[place].tick(walk.mask(members, choices == place))
            running, succeeded = running | runs, succeeded | wins
        return running, succeeded

    def running_places(self, members: Array) -> Array:
        places = np.full(len(members), -1)
        for place, child in enumerate(self.children):
            places[child.running.take(members)] = place
        return places


class Random(_Ranking, _Marking):
    """The `random` node for many agents: draws children by weight until one does not fail.

    It marks the children that have been tried.
    """

    last: Array

    def compile(self) -> None:
        super().compile()
        self._weighed = [(place, rank) for place, rank in enumerate(self.ranks) if rank]

    def run(self, mask: Array) -> Result:
        walk, members = self.crowd.walk, mask.nonzero()[0]
        running = succeeded = walk.nobody
        choices = self.running_places(members)
        tried = np.array([child.marked.take(members) for child in self.children])
        while len(members) and self.children:
            drawing = choices < 0
            if drawing.any():
                choices[drawing] = self._draw(members[drawing], tried[:, drawing])
            runs, wins = self.tick_choices(members, choices)
            running, succeeded = running | runs, succeeded | wins
            took = (runs | wins).take(members)
            if self.spec.no_repeat:
                settled = took & ~walk.failed.take(members)
                self.last[members[settled]] = choices[settled]
            again = (choices >= 0) & ~took
            members, choices, tried = members[again], choices[again], tried[:, again]
            tried[choices, np.arange(len(members))] = True
            for place in _places(choices):
                child = self.children[place]
                child.marked = child.marked | walk.mask(members, choices == place)
            choices = np.full(len(members), -1)
        self.forget(without(mask, running))
        return running, succeeded

    def _draw(self, members: Array, tried: Array) -> Array:
        """`tried` has a row for each child."""
        clock, ids = self.crowd.host.clock, self.crowd.walk.ids.take(members).astype(np.uint64)
        weights = (~tried).astype(float)
        for place, weigh in self._weighed:
            if len(untried := (~tried[place]).nonzero()[0]):
                weights[place, untried] = weigh(members[untried])
        if self.spec.no_repeat:
            is_last = np.arange(len(weights))[:, None] == self.last[members]
            weights[is_last & ((weights > 0) & ~is_last).any(axis=0)] = 0
        has_weight, counts, target = weights > 0, tried.sum(axis=0), np.empty(len(members))
        for count in np.unique(counts).tolist():
            target[counts == count] = draw(
                clock.seed, ids[counts == count], self.code.site + count, clock.tick
            )
        with np.errstate(all="ignore"):
            reach = np.where(has_weight, weights, 0).cumsum(axis=0)
            reached = (target * reach[-1] < reach) & has_weight
        last = len(self.children) - 1 - has_weight[::-1].argmax(axis=0)
        choices = np.where(reached.any(axis=0), reached.argmax(axis=0), last)
        return np.where(has_weight.any(axis=0), choices, -1)


class Utility(_Ranking):
    """`utility`: tries the children in order of score."""

    def compile(self) -> None:
        super().compile()
        self.inertia = self.number(self.spec.inertia) if self.spec.inertia else None

    def run(self, mask: Array) -> Result:
        walk, members = self.crowd.walk, mask.nonzero()[0]
        running = succeeded = walk.nobody
        former = self.running_places(members)
        order, trying = self._order(members, former), np.arange(len(members))
        won = np.full(len(members), -1)
        for choices in order:
            runs, wins = self.tick_choices(members[trying], choices[trying])
            running, succeeded, won[trying] = running | runs, succeeded | wins, choices[trying]
            trying = trying[~(runs | wins).take(members[trying])]
            if not len(trying):
                break
        for place, child in enumerate(self.children):
            child.interrupt(
                without(walk.mask(members, (former == place) & (won != place)), walk.failed)
            )
        return running, succeeded

    def _order(self, members: Array, former: Array) -> Array:
        """Row n holds each member's n-th choice."""
        scores = np.zeros((len(self.children), len(members)))
        for place, (child, rank) in enumerate(zip(self.children, self.ranks, strict=True)):
            assert rank is not None and child.spec.score is not None
            scores[place] = rank(members)
            if self.inertia is not None and (is_running := former == place).any():
                with np.errstate(all="ignore"):
                    scores[place, is_running] += self.inertia(members[is_running])
            self.crowd.walk.seen.append(
                (child.spec.score.slot, members, ValueBatch("number", scores[place]))
            )
        stays = (np.arange(len(scores))[:, None] == former) & self.held(
            self.crowd.walk.mask(members)
        ).take(members)
        return np.lexsort((np.where(np.isnan(scores), np.inf, -scores), ~stays), axis=0)


def _places(choices: Array) -> list[int]:
    """The children that anyone has chosen, so that the others cost nothing."""
    places: list[int] = np.bincount(choices + 1)[1:].nonzero()[0].tolist()
    return places
