"""What the training boxes' shapes say about how to look for defects."""
