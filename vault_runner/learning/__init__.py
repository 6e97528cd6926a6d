"""Choosing a note's folder, tags and property values from those that the vault's notes have.

`learner` is the way in. It runs `classifier` in a child process, which alone loads NumPy and SciPy.
"""
