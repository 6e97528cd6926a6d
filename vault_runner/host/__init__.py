"""Opens a vault, wires its services, and offers the operations that the CLI and API call."""
