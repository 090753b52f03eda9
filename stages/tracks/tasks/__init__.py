"""The `steps` and `dialogue` tracks: tasks played on real servers, and scored by outcome."""
