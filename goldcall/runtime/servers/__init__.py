"""MCP servers: installing, starting and running them in isolation."""
