"""Runs a scenario over many seeds and params, and compares the results."""
