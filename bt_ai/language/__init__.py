"""YAML to an immutable spec in which everything knows its file, line and column."""
