"""Loads YAML files into immutable specs in which everything knows its file, line and column."""
