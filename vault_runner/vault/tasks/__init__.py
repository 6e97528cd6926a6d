"""Tasks as the Tasks, Kanban and Reminder plugins read and change them."""
