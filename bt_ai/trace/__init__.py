"""Frames, explanations, recordings, and the link to another process."""
