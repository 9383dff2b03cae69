"""Pixels before any model sees them: decoding, bit depth, boxes, and checks of the picture."""
