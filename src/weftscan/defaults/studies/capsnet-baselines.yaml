title: "CapsNet against Faster R-CNN"
about: >-
  Do sliding windows and capsules beat Faster R-CNN, as the paper's section 3.6 finds? It names no IoU
  for its mAP, and windows fit loosely, so the page leads with IoU 0.1.
measure: map10
seeds: [0, 1, 2]
published: {source: "Ding et al., section 3.5", data: "a private set with part of Tianchi", measure: mAP}
set: {cluster.regroup: false}
variants:
  faster-rcnn: {method: cascade-rcnn, set: {cascade-rcnn.stages: 1, cascade-rcnn.anchors: default}}
  capsnet: {method: capsnet, set: {capsnet.learning_rate: 0.001}, published: 0.9078}
