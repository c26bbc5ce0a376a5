"""Levels: plans drawn in text, Tiled maps and Moving AI maps, read into walls and markers."""
