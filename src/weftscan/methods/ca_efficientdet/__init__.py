"""CA-EfficientDet: Xu, Li, Hu and Yao, on cotton defects. See docs/ca-efficientdet.md."""
