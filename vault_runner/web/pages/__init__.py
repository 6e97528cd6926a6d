"""The views of the page, rendered on the server."""
