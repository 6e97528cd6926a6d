"""The plugin API, and the built-ins that are written on it."""
