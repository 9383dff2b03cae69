"""Learning a style at the machine, and setting its sensitivity."""
