"""The model loop: providers, prompt, limits, named agents and their gate."""
