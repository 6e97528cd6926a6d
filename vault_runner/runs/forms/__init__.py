"""Forms: the model chooses among what code offers for a note, and code applies the choice."""
