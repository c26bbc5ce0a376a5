"""What a user's condition may return, and what its draws depend on."""

import gc
import threading

import pytest

import bt_ai
from bt_ai import Status


def brain_of(tree, **functions):
    leaves = [bt_ai.condition(name=name)(function) for name, function in functions.items()]
    return bt_ai.loads(f"agent: a\ntree: {tree}", leaves=leaves).brain(seed=3)


@pytest.mark.parametrize("tree", ["ask", "{check: ask == true}", "{if: ask, succeed: }"])
@pytest.mark.parametrize("status", [Status.SUCCESS, Status.FAILURE])
def test_a_status_means_that_status(tree, status):
    assert brain_of(tree, ask=lambda agent: status).tick() is status


async def awaited(agent):
    return False


def generator(agent):
    yield False


@pytest.mark.parametrize("function", [awaited, generator, lambda agent: Status.RUNNING])
def test_a_condition_that_would_take_time_is_an_error(function):
    with pytest.raises(bt_ai.TickError, match="a condition gave"):
        brain_of("ask", ask=function).tick()


def test_a_conditions_draws_depend_only_on_its_own_place_and_the_tick():
    draws = []

    def lucky(agent, brain):
        draws.append((brain.random(), brain.random()))
        return True

    def other(agent, brain):
        return brain.random() < 2

    for steps in ("lucky", "other, succeed, lucky"):
        brain = brain_of(f"{{sequence: [{steps}]}}", lucky=lucky, other=other)
        saved = brain.snapshot()
        brain.tick()
        brain.restore(saved)
        brain.tick()
    assert draws == [draws[0]] * 4
    assert draws[0][0] != draws[0][1]


def test_a_dt_that_would_spoil_the_clock_is_refused():
    brain = brain_of("idle")
    with pytest.raises(bt_ai.UsageError, match="dt"):
        brain.tick(1e300)
    assert brain.time == 0


def test_a_thread_that_finds_the_collector_paused_leaves_it_alone(monkeypatch):
    """Else the first thread could turn it on between the second's look and its `disable`."""
    from bt_ai.language.gc_pause import collector_paused

    tree, calls = bt_ai.loads("agent: a\ntree: idle"), []
    with collector_paused():
        monkeypatch.setattr(gc, "disable", lambda: calls.append("disable"))
        thread = threading.Thread(target=tree.brain)
        thread.start()
        thread.join()
    assert (calls, gc.isenabled()) == ([], True)
