"""Tests written in YAML: reads them, checks them, and runs them under pytest."""
