title: "Cascade R-CNN: anchors and stages"
about: >-
  What do clustered anchors and the two later heads each add to Faster R-CNN? The paper gives only
  gains in accuracy by class, of 3.1 to 20.8 points on Tianchi.
measure: map50
seeds: [0, 1, 2]
variants:
  faster-default: {method: cascade-rcnn, set: {cascade-rcnn.stages: 1, cascade-rcnn.anchors: default}}
  faster-clustered: {method: cascade-rcnn, set: {cascade-rcnn.stages: 1, cascade-rcnn.anchors: clustered}}
  cascade-default: {method: cascade-rcnn, set: {cascade-rcnn.anchors: default}}
  cascade-clustered: {method: cascade-rcnn, set: {cascade-rcnn.anchors: clustered}}
