"""Ending a run: its commit, landing its changes, its note and its approvals."""
