"""Pure parsers of a note's text."""
