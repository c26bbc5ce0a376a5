"""Pictures of a behaviour tree, as text, DOT, Mermaid or SVG."""
