"""Reads a scenario file into the spec of a world and what is spawned in it."""
