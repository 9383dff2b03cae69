"""Finding whatever departs from a style's good cloth. docs/unknown-defects.md explains how."""
