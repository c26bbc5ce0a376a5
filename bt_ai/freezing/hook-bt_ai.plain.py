"""PyInstaller's hook for saved values. Only a game that imports numpy can save an array."""

excludedimports = ["numpy"]
