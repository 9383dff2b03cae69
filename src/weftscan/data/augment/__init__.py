"""Changes to pixels that boxes and masks follow."""
