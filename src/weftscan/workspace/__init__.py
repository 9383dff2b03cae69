"""The git and DVC repository that the pipeline runs in."""
