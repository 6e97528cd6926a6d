"""What the CLI, the API and MCP call: one class in each file."""
