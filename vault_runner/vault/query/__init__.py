"""Filters on notes, and the graph of their links."""
