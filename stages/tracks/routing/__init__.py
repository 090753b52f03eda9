"""The routing track: one decision on whether to call, which tools, and with what."""
