"""The user's templates: where they are, and filling them in without running a script."""
