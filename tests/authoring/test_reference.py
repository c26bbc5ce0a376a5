import json
from pathlib import Path

from bt_ai.authoring.reference import bundled_page
from bt_ai.language import catalogue

PAGE = Path(__file__).parents[2] / "docs" / "leaves.md"


def test_the_reference_page_is_current():
    fix = "Run: python -m bt_ai.authoring.reference docs/leaves.md"
    assert PAGE.read_text(encoding="utf-8") == bundled_page(), fix


def test_every_bundled_leaf_and_scenario_is_listed_and_described(project):
    listed = json.loads(project.run("list", "--json").stdout)
    overview = project.run("list").output.replace(",", " ").split()
    assert listed["scenarios"].keys() == catalogue.scenarios().keys() <= set(overview)
    assert all(listed["scenarios"].values())
    for name in catalogue.pack_names():
        pack = listed["packs"][name]
        docs = pack.get("leaves", {}) | pack.get("senses", {})
        assert all(docs.values())
        names = {spelt.replace("(", " ").split()[0] for spelt in docs}
        public = {n for n, leaf in catalogue.load_pack(name).leaves.items() if not leaf.is_private}
        assert names == public <= set(overview)


def test_a_file_lists_its_own_leaves_beside_those_of_its_packs(project):
    project.write("a.yaml", "agent: a\nuses: [steering, ./mine.py]\ntree: unfinished")
    project.write(
        "mine.py",
        '''
        import bt_ai
        @bt_ai.action
        def bark(agent, at: bt_ai.Point, times: int = 2):
            """Make a [bold]noise."""
        ''',
    )
    output = " ".join(project.run("list", "a.yaml").output.split())
    assert "your own: leaves: bark(at: point, times=2) Make a [bold]noise." in output
    assert "flee(target: point, speed=1, weight=1)" in output
    assert "fire_beam" not in output


def test_a_misspelt_pack_is_corrected(project):
    assert "Did you mean 'steering'?" in project.run("list", "stearing", exit_code=1).output
