"""Recognising images that show the same piece of cloth, by their names and their content."""
