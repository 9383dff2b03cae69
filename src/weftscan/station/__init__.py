"""The live line: sources, its database, pages and signals."""
