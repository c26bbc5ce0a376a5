"""Help for those who write YAML: lint, diagrams, the JSON Schema and the leaf reference."""
