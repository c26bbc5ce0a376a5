"""A debugger attached to a Simulation that a program steps for itself."""

import pytest

import bt_ai
from bt_ai.session import commands
from bt_ai.simulation.simulation import run_of
from support.link import step, until


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
def test_being_watched_changes_nothing_and_shows_everything(host, engine):
    served, alone = (bt_ai.Simulation.load("ripoff", seed=3, engine=engine) for _ in range(2))
    session = host(served, served.step).attach()
    frame = step(session, 79)
    alone.step(80)
    assert (frame.tick, served.digest()) == (80, alone.digest())
    assert frame.columns["id"].tolist() == [entity.id for entity in alone.entities()]
    player = alone.entities("player")[0]
    assert session.why(player.id) == player.why()


def test_a_simulations_world_can_be_edited_but_not_rewound(host):
    simulation = bt_ai.Simulation.load("ripoff")
    session = host(simulation, simulation.step).attach()
    canister = simulation.entities("canister")[0]
    assert session.send(commands.Move(canister.id, (11.0, 22.0))) == ""
    step(session)
    assert tuple(canister.position) == (11, 22)
    assert session.send(commands.RunOn()) == session.cannot("rewind") != ""


def test_a_program_that_restores_a_snapshot_takes_the_debugger_back_with_it(host):
    simulation = bt_ai.Simulation.load("ripoff")
    saved, wishes = simulation.snapshot(), []

    def tick():
        if wishes:
            simulation.restore(wishes.pop())
        simulation.step()

    session = host(simulation, tick).attach()
    step(session, 5)
    wishes.append(saved)
    session.send(commands.Step(2))
    until(lambda: session.frame.tick == session.status.last == 2, session)


def test_a_player_is_handed_back_when_the_debugger_goes(host):
    simulation = bt_ai.Simulation.load("ripoff")
    session = host(simulation, simulation.step).attach()
    player = simulation.entities("player")[0]
    session.send(commands.Pilot(player.id))
    assert step(session).columns["piloted"].sum() == 1
    session.close()
    until(lambda: not run_of(simulation).watchers and not player.piloted)


def test_an_exception_in_a_simulation_pauses_it_with_the_traceback(host, tmp_path):
    @bt_ai.action
    def stumble(agent):
        raise KeyError("shoelace")

    (tmp_path / "a.yaml").write_text("agent: a\ntree: stumble", encoding="utf-8")
    text, name = "scenario: s\nspawn: [{agent: a.yaml}]", str(tmp_path / "s.yaml")
    simulation = bt_ai.Simulation.loads(text, name=name, leaves=[stumble])
    stop = host(simulation, simulation.step).attach().status.stop
    assert (stop.reason, stop.agent) == ("error", 1)
    assert "shoelace" in stop.traceback
