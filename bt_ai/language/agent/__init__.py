"""Reads an agent file into the spec of its behaviour tree."""
