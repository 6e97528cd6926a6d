"""Opens a vault, wires the parts, and offers the operations that every door calls."""
