"""Importing jobs, agents and providers from the Curtis plugin."""
