"""data.json: its models, reading it and saving it."""
