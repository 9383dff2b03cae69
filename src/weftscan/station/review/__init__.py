"""A stored roll in people's hands: its review, its files, and results from elsewhere."""
