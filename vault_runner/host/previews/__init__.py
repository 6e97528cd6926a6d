"""Trying a job, saved or not, without changing a note or what the job remembers."""
