"""Rows with named fields: what tools return, and all that code does with them. No I/O."""
