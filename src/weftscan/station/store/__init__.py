"""The data folder: a database of rolls, defects and reviews, beside cloth and pictures."""
