"""What a job keeps between its runs, and its health."""
