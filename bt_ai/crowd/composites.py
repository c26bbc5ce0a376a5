"""Composites over masks. Each gives, for every agent, what its py_trees form gives."""

from __future__ import annotations

import numpy as np

from bt_ai.chance import draw
from bt_ai.crowd.expressions import ArrayCompiler
from bt_ai.crowd.node import Node, Result, anyone, without
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch


class Selector(Node):
    def run(self, mask: Array) -> Result:
        running = succeeded = skipping = self.crowd.walk.nobody
        if self.spec.memory or self.protected:
            for child in self.children:
                skipping = skipping | child.running
            skipping = skipping & (mask if self.spec.memory else mask & self.held())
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
    """Its marks last for one run."""

    def forget(self, mask: Array) -> None:
        for child in self.children:
            child.marked = without(child.marked, mask)

    def resume(self) -> None:
        self.forget(~self.running)


class Parallel(_Marking):
    def run(self, mask: Array) -> Result:
        walk = self.crowd.walk
        failed, any_done, all_done = walk.nobody, walk.nobody, mask
        for child in self.children:
            asked = without(mask, child.marked)
            runs, wins = child.tick(asked)
            child.marked = child.marked | wins
            failed = failed | without(asked, runs | wins)
            any_done, all_done = any_done | child.marked, all_done & child.marked
        done = any_done & mask if self.spec.word == "one" and self.children else all_done
        ended = without(done | failed, walk.failed)
        if anyone(ended):
            self.stop_inside(ended, True)
        return without(mask, ended), without(done, failed)


class _Ranking(Node):
    def compile(self) -> None:
        ranks = [child.spec.score or child.spec.weight for child in self.children]
        compiler = ArrayCompiler(self.crowd, self.blame)
        self.ranks = [compiler.number(rank) if rank else None for rank in ranks]

    def tick_choices(self, members: Array, choices: Array) -> Result:
        """Ticks, for each of the members, the child that it has chosen."""
        walk = self.crowd.walk
        running = succeeded = walk.nobody
        for place, child in enumerate(self.children):
            runs, wins = child.tick(walk.mask(members, choices == place))
            running, succeeded = running | runs, succeeded | wins
        return running, succeeded

    def running_places(self, members: Array) -> Array:
        places = np.full(len(members), -1)
        for place, child in enumerate(self.children):
            places[child.running.take(members)] = place
        return places


class Random(_Ranking, _Marking):
    def run(self, mask: Array) -> Result:
        walk, members = self.crowd.walk, mask.nonzero()[0]
        running = succeeded = walk.nobody
        choices = self.running_places(members)
        while len(members) and self.children:
            drawing = choices < 0
            if drawing.any():
                choices[drawing] = self._draw(members[drawing])
            runs, wins = self.tick_choices(members, choices)
            running, succeeded = running | runs, succeeded | wins
            again = (choices >= 0) & ~(runs | wins).take(members)
            members, choices = members[again], choices[again]
            for place, child in enumerate(self.children):
                child.marked = child.marked | walk.mask(members, choices == place)
            choices = np.full(len(members), -1)
        self.forget(without(mask, running))
        return running, succeeded

    def _draw(self, members: Array) -> Array:
        clock, ids = self.crowd.host.clock, self.crowd.walk.ids.take(members).astype(np.uint64)
        tried = np.array([child.marked.take(members) for child in self.children])
        weights = np.zeros(tried.shape)
        for place, weigh in enumerate(self.ranks):
            if len(untried := (~tried[place]).nonzero()[0]):
                weights[place, untried] = weigh(members[untried]) if weigh else 1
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
    def compile(self) -> None:
        super().compile()
        self.inertia = self.compiler.number(self.spec.value) if self.spec.value else None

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
        stays = (np.arange(len(scores))[:, None] == former) & self.held().take(members)
        return np.lexsort((np.where(np.isnan(scores), np.inf, -scores), ~stays), axis=0)
