"""PyInstaller's hook for Brains, which name numpy only in annotations."""

excludedimports = ["numpy"]
