"""A run's edits as a transaction: staged, held for approval, landed, merged and undone."""
