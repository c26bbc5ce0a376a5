"""The JSON Schema that lets a text editor complete and check our YAML files."""
