"""The bt-ai command."""
