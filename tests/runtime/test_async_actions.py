"""`async def` actions."""

import asyncio

import pytest

import bt_ai
from bt_ai import Status


@bt_ai.action
async def fetch(log, result=True):
    log.append("asked")
    try:
        await asyncio.sleep(3600 if result == "never" else 0)
    finally:
        log.append("ended")
    return 1 / result > 0


def ticked(tree, ticks, log):
    async def play():
        brain, results = bt_ai.loads(f"agent: a\ntree: {tree}", leaves=[fetch]).brain(log), []
        for _ in range(ticks):
            results.append(brain.tick())
            await asyncio.sleep(0)
        log.append("game over")
        return results

    return asyncio.run(play())


@pytest.mark.parametrize(("given", "end"), [(1, Status.SUCCESS), (-1, Status.FAILURE)])
def test_it_runs_on_the_games_loop_until_it_returns(given, end):
    assert ticked(f"{{fetch: {given}}}", 3, []) == [Status.RUNNING, Status.RUNNING, end]


def test_an_interruption_cancels_it():
    log = []
    ticked("{while: tick < 3, fetch: \"'never'\"}", 4, log)
    assert log == ["asked", "ended", "game over"]


def test_what_it_raises_comes_out_of_the_next_tick():
    with pytest.raises(bt_ai.TickError, match="on tick 3: ZeroDivisionError"):
        ticked("{fetch: 0}", 3, [])


def test_with_no_loop_running_the_error_says_so():
    with pytest.raises(bt_ai.TickError, match="no asyncio event loop is running"):
        bt_ai.loads("agent: a\ntree: fetch", leaves=[fetch]).brain([]).tick()
