"""The data set, its splits, augmentation and generated cloth."""
