title: "CA-EfficientDet against Faster R-CNN and EfficientDet"
about: >-
  How do D0 and D3 stand against the baselines? The paper's text gives D3's lead over Faster R-CNN and
  D0, which is read here as points.
measure: map50
seeds: [0, 1, 2]
published: {source: "Xu et al., sections 3.3 and 3.4", data: "a private set of cotton", measure: mAP50}
set: {cluster.regroup: false}
variants:
  faster-rcnn: {method: cascade-rcnn, set: {cascade-rcnn.stages: 1, cascade-rcnn.anchors: default}, published: 0.5301}
  ca-d0: {method: ca-efficientdet, set: {ca-efficientdet.size: d0}, published: 0.6627}
  plain-d3:
    method: ca-efficientdet
    set: {ca-efficientdet.size: d3, ca-efficientdet.attention: false, ca-efficientdet.cross_edges: false}
    published: 0.859
  ca-d3: {method: ca-efficientdet, set: {ca-efficientdet.size: d3}, published: 0.8857}
