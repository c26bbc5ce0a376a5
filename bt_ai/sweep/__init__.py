"""A scenario over many seeds and params."""
