"""From camera frames to defects in millimetres, and a grade."""
