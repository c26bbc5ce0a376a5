"""Reads the expressions of a YAML file, such as `hp < 30`, into checked syntax trees."""
