"""In an example's own folder pytest finds its modules; from the top of the project it is told."""

import sys
from pathlib import Path

sys.path += [
    str(Path(__file__).with_name(name)) for name in ("stealth", "heist", "capture_the_flag")
]
