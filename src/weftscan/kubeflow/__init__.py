"""What only a cluster's pods need: the settings at a git ref, and the data from a DVC remote."""
