"""What stays on this machine: Obsidian's excluded files, and the notes that are private.

`rule.py` labels each file, `naming.py` says what a job's own text names, and a run's `Visibility`
decides from the two. Every read of a run goes through it.
"""

QUOTES = "vault_runner_quotes"
"""The property that gives a note the labels of the text that a run has put in it."""
