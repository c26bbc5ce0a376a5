"""Reads YAML text into values that know their file, line and column."""
