"""A capsule network on sliding windows: Ding, Zhu, Tian and Wang. See docs/capsnet.md."""
