title: "Cascade R-CNN: regrouped classes"
about: >-
  Are more defects found when like-shaped classes are learnt as one? Fewer classes are easier to name,
  so only the measures that ignore names compare here.
measure: found_ap
seeds: [0, 1, 2]
set: {cascade-rcnn.anchors: clustered}
variants:
  own-classes: {method: cascade-rcnn, set: {cluster.regroup: false}}
  regrouped: {method: cascade-rcnn, set: {cluster.regroup: true}}
