"""The names of the sources that Vault Runner keeps itself. They are part of the ledger's format."""

EVENT = "event"
"""The files under the glob of a job that notes start."""
WATCH = "watch"
ROUND = "forEach"
"""The items of a `forEach` that takes them all at each run."""
DECLINED = "declined"
"""The edits that the user has declined, each under the note that it was for."""
OWN_SOURCES = (EVENT, WATCH, ROUND, DECLINED)
