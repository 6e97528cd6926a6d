"""Reading calendars and PDFs. Their libraries run in a child process, within limits."""
