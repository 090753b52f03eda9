"""The MCP Registry: its list, and the packages that the list names."""
