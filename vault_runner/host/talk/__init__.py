"""Drafting, changing and repairing a job in conversation with its agent."""
