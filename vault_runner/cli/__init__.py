"""The command line: parse, call the host, print."""
