"""The bundled packs: leaves, senses and game rules."""
