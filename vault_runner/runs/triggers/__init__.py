"""Deciding whether a job should run."""
