"""Edits of users' YAML files that change only the text that they must. Needs no window."""
