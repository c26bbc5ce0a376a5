"""What Python code declares for YAML to use: leaves, packs, columns and looks. All data."""
