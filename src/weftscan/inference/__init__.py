"""The one path from an image to its defects. It knows no method and imports no torch."""
