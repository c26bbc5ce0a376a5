"""The `bt` fixture: sets up agents and worlds for a test, and asserts what they do."""
