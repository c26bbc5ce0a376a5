"""The tutorial and the page on embedding, followed as they are written."""

from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

import pytest

from bt_ai.link.attaching import attach
from support import manual
from support.link import port_of, program, until
from support.window import display, run_debug

PROJECT = Path(__file__).parents[2]


def test_the_page_on_embedding_runs_and_prints_what_it_says(tmp_path):
    reader = manual.follow(PROJECT / "docs/embedding.md", tmp_path)
    assert len(reader.done) == 7


@pytest.mark.window
def test_the_tutorial_builds_the_example_game_from_an_empty_folder(tmp_path):
    game = {}

    def play(reader, words):
        process = stack.enter_context(program(*words[1:], cwd=reader.folder))
        game["port"] = port_of(process)
        session = attach(game["port"])
        game["first branches"] = session.frame.archetype_of(1).branches
        game["session"] = session
        return f"To debug the guards: bt-ai debug --attach {game['port']}"

    def debug(reader, words):
        session = game["session"]
        until(lambda: "answer the alarm" in session.frame.archetype_of(1).branches, session)
        session.close()
        given = [game["port"] if word == "PORT" else word for word in words[2:]]
        with display() as env:
            result = run_debug(*given, "--ticks", 20, "--screenshot", tmp_path / "a.png", env=env)
        assert result.returncode == 0, result.stderr

    instead = {
        "pip install": lambda reader, words: version(words[2]),
        "python play.py": play,
        "bt-ai debug": debug,
    }
    with ExitStack() as stack:
        built = manual.follow(PROJECT / "docs/tutorial.md", tmp_path, instead=instead).folder
    assert "answer the alarm" not in game["first branches"]
    assert (tmp_path / "a.png").stat().st_size > 20_000
    example = PROJECT / "examples/stealth"
    for file in {*example.glob("*.py"), *example.glob("*.yaml")} - {example / "test_game.py"}:
        assert (built / file.name).read_text("utf-8") == file.read_text("utf-8"), file.name


@pytest.mark.parametrize(
    "blocks",
    [
        "```python\nprint(1)\n```\n```text output\n2\n```",
        "```python\n1 / 0\n```",
        "```sh\npython -c 'raise SystemExit(1)'\n```",
        "```console\n$ python -c 'print(1)'\n2\n```",
        '```yaml title="a"\nx\n```\n```diff title="a"\n-y\n+z\n```',
    ],
)
def test_a_page_that_is_wrong_fails(tmp_path, blocks):
    (tmp_path / "page.md").write_text(blocks, encoding="utf-8")
    with pytest.raises(AssertionError, match=r"page\.md:\d"):
        manual.follow(tmp_path / "page.md", tmp_path)
