"""Stepping a simulation until a node first runs."""

from __future__ import annotations

from bt_ai.capture.simulations import RunCapture
from bt_ai.recording.search import Found, check_search, nodes_meant
from bt_ai.runtime.trace import FAILURE, RUNNING, SUCCESS
from bt_ai.simulation.run import Run


def search_run(run: Run, node: str, who: int | str, last: int) -> Found | None:
    """Steps it, up to the tick `last`. None if the node was never reached."""
    capture, failed = RunCapture(run), None
    check_search([capture.scene], node, who)
    named = nodes_meant(capture.scene, node, who)
    while run.world.tick < last and not run.world.over:
        run.step()
        results = [
            population.engine.outcomes(index)
            for population in run.groups.values()
            for index in (named.get(population.number, ()) if len(population.members) else ())
        ]
        for outcomes in ((RUNNING, SUCCESS), () if failed else (FAILURE,)):
            ids = [id for each in results for n in outcomes for id in each[n].tolist()]
            ids = [id for id in ids if (id == who or isinstance(who, str)) and run.entity(id).alive]
            if ids:
                capture.watched = {min(ids)}
                found = Found(capture.frame(detailed=0), min(ids), RUNNING in outcomes)
                if found.has_run:
                    return found
                failed = found
    return failed
