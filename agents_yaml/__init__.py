"""The bundled agents and scenarios, a folder for each game."""
