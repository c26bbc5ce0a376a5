"""PyInstaller's hook for Brains, which need these only if the game itself imports them."""

excludedimports = ["asyncio", "numpy"]
