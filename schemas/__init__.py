"""Records, config, Arrow schemas and the expectations that a release must meet."""
