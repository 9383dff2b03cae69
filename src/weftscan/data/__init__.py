"""The data set, its readers, splits and augmentation."""
