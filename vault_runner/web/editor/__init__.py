"""The job editor: When, Gather, Judge and Apply, each with what it would do now."""
