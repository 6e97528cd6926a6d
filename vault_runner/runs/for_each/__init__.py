"""`forEach`: one run that deals with many notes, each by itself."""
