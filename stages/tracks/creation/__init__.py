"""The `creation` track: derive an item from a real server, and grade a made one on it."""
