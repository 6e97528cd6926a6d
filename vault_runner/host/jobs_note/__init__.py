"""The note that shows the job cards inside Obsidian, and acts on the boxes ticked in it."""
