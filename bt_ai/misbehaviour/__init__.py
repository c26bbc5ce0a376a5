"""Recognises agents that are stuck, dither, jitter or stand in a wall, from how they move."""
