title: "WNet: the loss's sigma and lambda"
about: >-
  Are the published sigma of 0.2 and lambda of 0.1 the best? These are the row and the column of the
  paper's grid that cross there. It needs outlined defects.
measure: wnet_f
seeds: [0, 1, 2]
published: {source: "Qu et al., table 8", data: "ZJU-Leaper's group 4", measure: F}
set: {cluster.regroup: false}
variants:
  published: {method: wnet, published: 0.7486}
  sigma-0.1: {method: wnet, set: {wnet.sigma: 0.1}, published: 0.745}
  sigma-0.3: {method: wnet, set: {wnet.sigma: 0.3}, published: 0.7373}
  lambda-0.05: {method: wnet, set: {wnet.penalty: 0.05}, published: 0.7426}
  lambda-0.15: {method: wnet, set: {wnet.penalty: 0.15}, published: 0.7419}
  lambda-0.2: {method: wnet, set: {wnet.penalty: 0.2}, published: 0.7392}
