"""A tree of more than 200 nodes, as a large game's would be."""

import yaml


def big_agent(jobs=23):
    branches = [
        {
            "name": f"job {number}",
            "while": f"tick // 20 % {jobs} == {number}",
            "sequence": [
                {"check": "energy > 0"},
                {
                    "selector": [
                        {"name": "hurry", "if": "energy > pace * 9", "wait": "1 ticks"},
                        {"name": "plod", "wait": "4 ticks"},
                    ]
                },
                {"timeout": "2s", "do": {"name": f"work {number}", "wait": "8 ticks"}},
                {"set": {"energy": "energy + 1"}},
                {"emit": "done"},
            ],
        }
        for number in range(jobs)
    ]
    agent = {"agent": "worker", "params": {"pace": 3}, "blackboard": {"energy": 5}}
    return yaml.safe_dump(agent | {"tree": {"selector": branches}}, sort_keys=False)


def write_big_scenario(folder):
    (folder / "worker.yaml").write_text(big_agent(), encoding="utf-8")
    scenario = folder / "works.scenario.yaml"
    text = "scenario: works\nworld: {size: [400, 300]}\nspawn: [{agent: worker.yaml, count: 3}]\n"
    scenario.write_text(text, encoding="utf-8")
    return scenario
