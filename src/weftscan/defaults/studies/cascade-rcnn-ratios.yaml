title: "Cascade R-CNN: ratios and the pyramid"
about: >-
  With the usual anchor sizes, do ratios clustered from this data fit better than the paper's nine or
  the usual three, and what is lost without the feature pyramid?
measure: map50
seeds: [0, 1, 2]
variants:
  default: {method: cascade-rcnn, set: {cascade-rcnn.anchors: default}}
  no-pyramid: {method: cascade-rcnn, set: {cascade-rcnn.anchors: default, cascade-rcnn.pyramid: false}}
  published-ratios: {method: cascade-rcnn, set: {cascade-rcnn.anchors: published}}
  clustered-ratios: {method: cascade-rcnn, set: {cascade-rcnn.anchors: clustered_ratios}}
