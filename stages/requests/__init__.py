"""Real requests: read them, mask their personal details, and place them on the grid."""
