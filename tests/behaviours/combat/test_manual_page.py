from pathlib import Path

import bt_ai
from bt_ai.packs import FIRE, RIGHT
from support import manual

PAGE = Path(__file__).parents[3] / "docs" / "perception-and-combat.md"
SCENARIO = """scenario: page
rate: 10
spawn:
  - {agent: sentry.yaml, at: [100, 100], heading: 0}
  - {agent: slime.yaml, at: [160, 100], body: {team: green, max_speed: 0}}
  - {agent: hero.yaml, at: [100, 600], heading: 0}
  - {kind: crate, at: [300, 600], body: {max_health: 10}}
"""


def test_the_pages_agents_do_what_it_says(tmp_path):
    for text in (block.text for block in manual.blocks(PAGE) if block.language == "yaml"):
        (tmp_path / text.split()[1]).write_text(text, encoding="utf-8")
    sim = bt_ai.Simulation.loads(SCENARIO, name=str(tmp_path / "page.yaml"))
    sim.entity(3).piloted, sim.entity(3).keys = True, RIGHT | FIRE
    sim.step(5)
    assert [slime.radius for slime in sim.entities("slime")] == [8, 8]
    assert not sim.entities("crate")
