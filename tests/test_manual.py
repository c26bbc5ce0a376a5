"""The README, the first enemy and the language reference, run as they are written."""

import re
from pathlib import Path

import pytest

import bt_ai
from bt_ai import limits
from bt_ai.language.agent.grammar import AGENT_KEYS, CORE_NODES, OPTIONS
from support import manual

ROOT = Path(__file__).parents[1]
FIRST_ENEMY = ROOT / "docs" / "first-enemy.md"
LANGUAGE = ROOT / "docs" / "language.md"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def test_the_readme_runs_as_written_and_shows_the_first_enemy(tmp_path):
    manual.follow(ROOT / "README.md", tmp_path)
    assert (tmp_path / "guard.yaml").read_text("utf-8") == manual.blocks(FIRST_ENEMY)[0].text
    assert (tmp_path / "boids.gif").read_bytes().startswith(b"GIF")


def test_the_first_enemy_misses_the_thief_until_it_is_fixed(tmp_path):
    assert manual.follow(FIRST_ENEMY, tmp_path).done[-1] == "pytest -q"


def test_the_language_references_examples_load_and_run(tmp_path):
    examples = [block.text for block in manual.blocks(LANGUAGE) if block.language == "yaml"]
    agents = [bt_ai.loads(text).name for text in examples if text.startswith("agent")]
    sim = bt_ai.Simulation.loads(examples[-1])
    sim.step(10)
    assert (agents, len(sim.entities("tank"))) == (["guard", "wolf", "brute"], 3)
    assert len(manual.follow(LANGUAGE, tmp_path).done) == 1


def test_the_language_reference_has_every_word_of_the_language():
    code = " ".join(re.findall(r"`([^`\n]+)`", LANGUAGE.read_text(encoding="utf-8")))
    words = {*AGENT_KEYS, *CORE_NODES, *OPTIONS}
    assert words - set(re.findall(r"\w+", code)) - {"spawn"} == set()


def test_the_page_of_limits_states_each_one():
    page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = {name: f"{value:,}" for name, value in vars(limits).items() if name.isupper()}
    assert {name for name, value in stated.items() if not re.search(rf" {value}\b", page)} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_to_a_section_leads_to_a_heading(page):
    def anchors(file):
        headings = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8"))
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#([^)]+)", page.read_text(encoding="utf-8"))
    assert [to for file, to in links if to not in anchors(page.parent / (file or page.name))] == []
