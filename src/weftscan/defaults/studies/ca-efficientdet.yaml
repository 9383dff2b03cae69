title: "CA-EfficientDet: attention and edges"
about: >-
  What do Coordinate Attention and the BiFPN's extra edges each add to EfficientDet? The published
  figures are of D3.
measure: map50
seeds: [0, 1, 2]
published: {source: "Xu et al., section 3.4", data: "a private set of cotton", measure: mAP50}
set: {cluster.regroup: false}
variants:
  plain: {method: ca-efficientdet, set: {ca-efficientdet.attention: false, ca-efficientdet.cross_edges: false}, published: 0.859}
  edges: {method: ca-efficientdet, set: {ca-efficientdet.attention: false}, published: 0.8705}
  attention: {method: ca-efficientdet, set: {ca-efficientdet.cross_edges: false}, published: 0.8807}
  both: {method: ca-efficientdet, published: 0.8857}
