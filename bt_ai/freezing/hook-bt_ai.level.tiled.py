"""PyInstaller's hook for Tiled maps, whose layers may be compressed with Zstandard."""

import sys

hiddenimports = ["compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"]
