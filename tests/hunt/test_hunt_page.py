"""docs/hunt.md, run as it is written."""

from pathlib import Path

from support import manual


def test_the_page_runs_as_written(tmp_path):
    page = Path(__file__).parents[2] / "docs" / "hunt.md"
    exits_with_1 = {"bt-ai hunt": lambda reader, words: reader.run(words).stdout}
    manual.follow(page, tmp_path, instead=exits_with_1)
    (shown,) = (block.text for block in manual.blocks(page) if block.text.startswith("# Written"))
    (written,) = tmp_path.glob(".bt-ai/hunt/*.yaml")
    assert set(shown.splitlines()) < set(written.read_text(encoding="utf-8").splitlines())
