"""Files as Obsidian sees them: paths, properties, links, index and change sets."""
