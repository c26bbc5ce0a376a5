"""Records the README's moving picture from the real debugger, on the files of docs/first-enemy.md.

Run with: .venv/bin/python scripts/record_loop.py
It needs what the window tests need: the extra `dev`, Xvfb and xdotool.
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from bt_ai.debugger.widgets.geometry import Box  # noqa: E402
from support import manual  # noqa: E402
from support.window import Driver, open_window  # noqa: E402

WIDTH, HEIGHT, CAPTION_HEIGHT = 1000, 580, 76
FONT = str(ROOT / "bt_ai/fonts/DejaVuSans.ttf")
STEPS = ("Ask why", "Rewind", "Edit", "Run on")
BACKGROUND, LIT, DIM = "#1b2233", "#ffc840", "#6b7590"
POINTER = ((0, 0), (0, 20), (5, 16), (9, 24), (13, 22), (9, 14), (15, 14))
ASKED_AT, REWOUND_TO, TICKS_A_FRAME = 84, 24, 3


class Film:
    """Pictures of the window under a caption, each with the milliseconds for which it shows."""

    def __init__(self, window: Driver) -> None:
        self._window = window
        self._frames: list[tuple[Image.Image, int]] = []
        self.step, self.caption = "", ""

    def shoot(self, milliseconds: int, at: Box | None = None) -> None:
        """With `at`, that part of the window is outlined, and the pointer is shown."""
        frame = Image.new("RGB", (WIDTH, CAPTION_HEIGHT + HEIGHT), BACKGROUND)
        frame.paste(self._window.picture(), (0, CAPTION_HEIGHT))
        draw, font, left = ImageDraw.Draw(frame), ImageFont.truetype(FONT, 24), 14.0
        for number, step in enumerate(STEPS, 1):
            words = f"{number}. {step}"
            draw.text((left, 7), words, LIT if step == self.step else DIM, font)
            left += font.getlength(words) + 36
        draw.text((14, 42), self.caption, "white", ImageFont.truetype(FONT, 20))
        if at:
            x, y, width, height = at.grown(6)
            outline = (x, y + CAPTION_HEIGHT, x + width, y + height + CAPTION_HEIGHT)
            draw.rounded_rectangle(outline, 6, outline=LIT, width=3)
            x, y = self._window.state["mouse"]
            draw.polygon([(x + a, y + b + CAPTION_HEIGHT) for a, b in POINTER], "white", "black")
        self._frames.append((frame, milliseconds))

    def play(self, until: int) -> None:
        """Steps by key, so that the film does not depend on the machine's speed."""
        for _ in range(self._window.state["tick"], until, TICKS_A_FRAME):
            if self._window.matching("The game is over"):
                break
            self._window.press(*["Right"] * TICKS_A_FRAME)
            self.shoot(100)

    def save(self, file: Path) -> None:
        """With one palette for all frames, a GIF holds only the pixels that change."""
        samples = [frame for frame, milliseconds in self._frames if milliseconds > 1000]
        sheet = Image.new("RGB", (WIDTH, samples[0].height * len(samples)))
        for row, frame in enumerate(samples):
            sheet.paste(frame, (0, row * frame.height))
        palette = sheet.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
        first, *rest = (
            frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame, _ in self._frames
        )
        times = [milliseconds for _, milliseconds in self._frames]
        first.save(file, save_all=True, append_images=rest, duration=times, loop=0, optimize=True)


def ask_why(window: Driver, film: Film) -> None:
    film.caption = "A thief walks straight past the guard."
    film.shoot(1100)
    film.play(ASKED_AT)
    film.step = "Ask why"
    window.click("chase", under="TREE")
    shown = window.wait_for("outside the view")
    answer = " ".join(shown.text.split())
    film.caption = f"Click the node: “{answer[answer.index('thief 2') : answer.rindex(' (')]}”"
    film.shoot(3600, shown.box)


def rewind(window: Driver, film: Film) -> None:
    film.step, film.caption = "Rewind", "Drag the timeline back to before the thief got past."
    zero, hundred = (window.wait_for(tick, "TIMELINE", "drawn").box for tick in ("0", "100"))
    for tick in range(ASKED_AT, REWOUND_TO - 1, -2 * TICKS_A_FRAME):
        window.click((zero.x - 3 + (hundred.x - zero.x) * tick / 100, zero.y + 24))
        film.shoot(
            {ASKED_AT: 700, REWOUND_TO: 1200}.get(tick, 120), Box(zero.x - 4, zero.y, 110, 96)
        )


def edit(window: Driver, film: Film, line: str) -> None:
    film.step, film.caption = "Edit", "Change the YAML, here or in your own editor: view: 30 → 120"
    window.wheel((WIDTH - 100, HEIGHT - 70), 5)
    row = window.wait_for("   3", under="Source", kind="drawn").box
    line_box = row._replace(width=WIDTH - row.x - 30)
    window.double_click((WIDTH - 50, row.centre[1]))
    film.shoot(1300, line_box)
    window.type(line, enter=False)
    film.shoot(1300, line_box)
    window.press("Return")


def run_on(window: Driver, film: Film) -> None:
    film.step, film.caption = "Run on", "The same moment, with the new guard. No restart."
    window.move((WIDTH / 2, HEIGHT - 10))
    film.shoot(1200)
    film.play(2 * ASKED_AT)
    window.wait_for("The game is over")
    film.caption = "Caught."
    film.shoot(2500)


def main() -> None:
    blocks = manual.blocks(ROOT / "docs/first-enemy.md")
    fix = next(block for block in blocks if block.language == "diff")
    with tempfile.TemporaryDirectory() as folder:
        for block in blocks:
            if block.title and block.language == "yaml":
                Path(folder, block.title).write_text(block.text, encoding="utf-8")
        arguments = ("vault.scenario.yaml", "--ticks", TICKS_A_FRAME)
        with open_window(*arguments, size=(WIDTH, HEIGHT), cwd=folder) as window:
            film = Film(window)
            window.wheel(window.at(200, 140), 1)
            ask_why(window, film)
            rewind(window, film)
            edit(window, film, fix.text.splitlines()[-1].removeprefix("+"))
            run_on(window, film)
    film.save(ROOT / "docs/images/loop.gif")


if __name__ == "__main__":
    main()
