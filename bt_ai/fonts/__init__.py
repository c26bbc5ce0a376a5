"""The DejaVu fonts for the debugger, GIFs and plots. Pillow's own has no accents or Cyrillic."""

from __future__ import annotations

import functools
from pathlib import Path

from PIL import ImageFont

SANS = Path(__file__).with_name("DejaVuSans.ttf")
MONO = SANS.with_name("DejaVuSansMono.ttf")


@functools.lru_cache(maxsize=16)
def sans(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(SANS), size)  # Pillow 10.1 takes no Path
