"""Draws frames with no window: as strokes, pictures and GIFs."""
