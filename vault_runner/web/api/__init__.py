"""The route table, and its server and client ends."""
