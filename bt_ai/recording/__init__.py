"""Keeps the frames of a run in memory or in a file, and searches and compares them."""
