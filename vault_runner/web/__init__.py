"""The page and the HTTP API: parse, call the host, answer."""
