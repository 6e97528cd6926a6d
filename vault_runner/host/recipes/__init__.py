"""Recipes: jobs with typed inputs, which code fills in from the vault."""
