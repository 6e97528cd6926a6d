"""Operations on jobs, and what is derived from a job: its check and its card."""
