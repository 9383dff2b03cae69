"""Generated cloth with known defects, for trying weftscan and for its tests."""
