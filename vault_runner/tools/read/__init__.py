"""Tools that read the vault."""
