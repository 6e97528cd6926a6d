"""Operations on jobs, and what is derived from a job: its card and its preview."""
