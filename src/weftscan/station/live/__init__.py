"""The running roll: from frames to stored defects, and what the live page shows of it."""
