"""What is due, as pure functions of a job, its anchor and the time."""
