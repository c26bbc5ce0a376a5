import re
from pathlib import Path

from bt_ai.authoring.lint.findings import CODES
from support.manual import follow

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"


def test_the_commands_on_the_page_do_as_it_shows(project):
    follow(PAGE, Path.cwd(), instead={"bt-ai": lambda _, words: project.run(*words[1:]).output})
    assert Path("tank.svg").exists()
    assert Path("bt-ai.schema.json").exists()


def test_the_page_explains_every_warning():
    table = PAGE.read_text(encoding="utf-8").partition("| Warning |")[2].partition("\n\n")[0]
    assert re.findall(r"(?m)^\| `(.*?)`", table) == list(CODES)
