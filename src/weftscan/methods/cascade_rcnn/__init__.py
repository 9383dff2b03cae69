"""Cascade R-CNN with two-step anchors: Ye, You, Hao, Cheng and Wang. See docs/cascade-rcnn.md."""
