"""Path finding for round bodies among walls, obstacles and doors, with or without tiles."""
