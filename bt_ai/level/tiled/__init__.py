"""Reads orthogonal maps of the Tiled editor, saved as TMX or as JSON."""
