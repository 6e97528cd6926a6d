"""Choosing a note's folder, tags and property values from those that the vault's notes have.

`learner` is the way in. It has `lesson` run in a child process, which alone loads NumPy and SciPy.
"""
