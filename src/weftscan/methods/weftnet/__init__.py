"""weftnet: a small fully convolutional detector that uses cloth as its own template."""
