"""PyInstaller's hook for `look`, whose names of colours are not worth shipping Pillow for."""

excludedimports = ["PIL"]
