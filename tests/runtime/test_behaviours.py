"""Users' own py_trees Behaviours as leaves, on a Brain and on both engines of a Simulation."""

import gc
from typing import ClassVar

import py_trees
import pytest
from click.testing import CliRunner
from py_trees.blackboard import Blackboard, Client
from py_trees.common import Access
from py_trees.ports import BehaviourWithPorts, PortInformation

import bt_ai
from bt_ai import Status
from bt_ai.cli.main import main


class Pair:
    """Two agents of one file, wherever they run."""

    def __init__(self, where, folder, text, leaves, **options):
        self.file = folder / "a.yaml"
        self.file.write_text(f"agent: a\n{text}", encoding="utf-8")
        if where == "group":
            self.load = lambda: bt_ai.load(self.file, leaves=leaves, **options)
            self.whole, tree = bt_ai.Group(), self.load()
            self.agents = [self.whole.add(tree) for _ in range(2)]
        else:
            scenario, name = "scenario: s\nspawn: [{agent: a.yaml, count: 2}]", f"{folder}/s.yaml"
            self.load = None
            self.whole = bt_ai.Simulation.loads(
                scenario, name=name, engine=where, leaves=leaves, **options
            )
            self.agents = self.whole.entities()

    def step(self, ticks=1):
        for _ in range(ticks):
            self.whole.tick() if self.load else self.whole.step()

    def reload(self, text):
        self.file.write_text(f"agent: a\n{text}", encoding="utf-8")
        self.whole.reload(self.load()) if self.load else self.whole.reload()

    def values(self, key):
        return [agent.blackboard[key] for agent in self.agents]


@pytest.fixture(params=["group", "py_trees", "crowd"])
def pair(request, tmp_path):
    return lambda text, *leaves, **options: Pair(request.param, tmp_path, text, leaves, **options)


@pytest.fixture
def calls():
    gc.collect()
    return []


@pytest.fixture
def radio(calls):
    class Radio(py_trees.behaviour.Behaviour):
        def __init__(self, name, channel: int = 0):
            super().__init__(name)
            self.channel = 10 // channel if channel else 0

        def setup(self, mast=None):
            calls.append(f"setup {self.channel}" + (f" on {mast}" if mast else ""))

        def update(self):
            return Status.RUNNING

        def terminate(self, new_status):
            calls.append(f"terminate {self.channel}")

        def shutdown(self):
            calls.append(f"shutdown {self.channel}")

    return Radio


class Count(py_trees.behaviour.Behaviour):
    def __init__(self, name):
        super().__init__(name)
        self.board, self.loose = self.attach_blackboard_client(), Client()
        self.board.register_key("n", Access.EXCLUSIVE_WRITE)
        self.loose.register_key("total", Access.WRITE)
        self.loose.register_key("total", Access.READ)
        self.board.n = 100

    def update(self):
        self.board.n += 1
        self.loose.total = self.loose.total + 1 if self.loose.exists("total") else 1
        return Status.SUCCESS


class Scale(BehaviourWithPorts):
    INPUT_PORTS: ClassVar = {
        "x": PortInformation(float),
        "by": PortInformation(float, default_value=2.0),
        "unit": PortInformation(str, default_value=""),
    }
    OUTPUT_PORTS: ClassVar = {"result": PortInformation(float), "text": PortInformation(str)}

    def update(self):
        self._set_output("result", self.get_input("x") * self.get_input("by"))
        self._set_output("text", f"{self.get_last_output('result'):g} {self.get_input('unit')}")
        return Status.SUCCESS


def test_a_client_sees_its_own_agents_declared_keys_and_others_stay_global(pair):
    two = pair("blackboard: {n: 0}\ntree: Count", Count)
    two.step()
    two.agents[1].blackboard["n"] = 5
    two.step()
    assert (two.values("n"), Blackboard.get("total")) == ([102, 6], 4)
    assert not Blackboard.exists("n")
    Blackboard.unset("total")


def test_a_client_writes_a_shared_key_as_set_does(pair):
    two = pair("shared: {n: 7}\ntree: Count", Count)
    two.step(3)
    assert two.whole.shared["n"] == 103
    Blackboard.unset("total")


@pytest.mark.parametrize("end", ["close", "drop"])
def test_clients_are_released_with_the_brain(end, calls):
    before = dict(Blackboard.clients), set(Blackboard.metadata)
    brain = bt_ai.loads("agent: a\nblackboard: {n: 0}\ntree: Count", leaves=[Count]).brain()
    assert len(Blackboard.clients) == len(before[0]) + 2
    if end == "close":
        brain.close()
    else:
        del brain
        gc.collect()
    assert Blackboard.clients == before[0]
    assert set(Blackboard.metadata) <= before[1]


def test_ports_are_arguments_that_are_read_on_each_tick_and_outputs_name_keys(pair):
    text = "blackboard: {n: 1, said: , unit: m}\ntree: {Scale: {x: n + 1, result: n, text: said, "
    two = pair(text + "unit: unit}}", Scale)
    two.agents[1].blackboard.update(n=2, unit="km")
    two.step(2)
    assert (two.values("n"), two.values("said")) == ([10, 14], ["10 m", "14 km"])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [("{by: 3}", "needs its argument 'x'"), ("{x: 1, result: 5}", "'result' of 'Scale' is an out")],
)
def test_a_port_that_is_wrongly_wired_is_a_load_error(arguments, said):
    with pytest.raises(bt_ai.LoadError, match=said):
        bt_ai.loads(f"agent: a\ntree: {{Scale: {arguments}}}", leaves=[Scale])


def test_check_knows_that_an_output_port_writes_its_key(tmp_path):
    (tmp_path / "ports.py").write_text(
        "from py_trees.ports import BehaviourWithPorts, PortInformation\n"
        "class Look(BehaviourWithPorts):\n"
        "    INPUT_PORTS, OUTPUT_PORTS = {}, {'out': PortInformation(int)}\n",
        encoding="utf-8",
    )
    text = "agent: a\nuses: [./ports.py]\nblackboard: {found: 0, lost: 0}\n"
    text += "tree: {sequence: [{Look: {out: found}}, {check: found > lost}]}"
    (tmp_path / "a.yaml").write_text(text, encoding="utf-8")
    said = CliRunner().invoke(main, ["check", str(tmp_path / "a.yaml")]).output
    assert ("'found' is tested" in said, "'lost' is tested" in said) == (False, True)


def test_a_behaviour_is_built_anew_when_a_param_that_it_was_given_changes(pair, radio, calls):
    two = pair("params: {channel: 5}\ntree: {Radio: channel}", radio)
    two.step(2)
    two.reload("params: {channel: 2}\ntree: {Radio: channel}")
    two.step(2)
    assert calls == ["setup 2"] * 2 + ["terminate 2", "shutdown 2", "setup 5"] * 2


def test_setup_gets_those_of_its_keywords_that_it_takes(pair, radio, calls):
    pair("tree: Radio", radio, setup={"mast": "north", "other": 1}).step()
    assert calls == ["setup 0 on north"] * 2


def test_shutdown_follows_terminate_on_removal_and_on_a_reload_that_drops_it(pair, radio, calls):
    two = pair("tree: Radio", radio)
    two.step()
    two.whole.remove(two.agents[0])
    assert calls[2:] == ["terminate 0", "shutdown 0"]
    two.reload("tree: idle")
    assert calls[2:] == ["terminate 0", "shutdown 0"] * 2


def test_a_restore_leaves_each_setup_with_one_shutdown(pair, radio, calls):
    two = pair("tree: Radio", radio)
    two.step()
    two.whole.restore(two.whole.snapshot())
    two.step()
    assert calls.count("setup 0") - calls.count("shutdown 0") == 2


@pytest.mark.parametrize("where", ["group", "py_trees"])
def test_those_made_for_an_abandoned_reload_are_shut_down(where, tmp_path, radio, calls):
    class Second(py_trees.behaviour.Behaviour):
        def setup(self):
            if calls.count("setup 10") == 2:
                raise OSError("no licence left")

        def update(self):
            return Status.RUNNING

    two = Pair(where, tmp_path, "tree: idle", [radio, Second])
    with pytest.raises(bt_ai.TickError, match="no licence left") as held:
        two.reload("tree: {parallel: [Second, {Radio: 1}]}")
    assert (sorted(calls), held.value.entity) == (["setup 10"] * 2 + ["shutdown 10"] * 2, 2)


def test_a_closed_brain_refuses_to_tick(radio, calls):
    brain = bt_ai.loads("agent: a\ntree: Radio", leaves=[radio]).brain()
    brain.tick()
    brain.close()
    brain.close()
    assert calls == ["setup 0", "terminate 0", "shutdown 0"]
    with pytest.raises(bt_ai.UsageError, match="closed"):
        brain.tick()
