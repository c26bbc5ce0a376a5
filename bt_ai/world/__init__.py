"""Entities as numpy columns, with walls, spatial queries and motion. Knows no tree."""
