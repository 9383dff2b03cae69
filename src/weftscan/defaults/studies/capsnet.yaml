title: "CapsNet: routing and the learning rate"
about: >-
  Are one routing pass and a rate of 0.001 the best? The paper's section 3.4 finds so from curves of
  training loss and accuracy, and gives no figures for the others.
measure: map10
seeds: [0, 1, 2]
set: {cluster.regroup: false}
variants:
  published: {method: capsnet, set: {capsnet.learning_rate: 0.001}}
  two-passes: {method: capsnet, set: {capsnet.learning_rate: 0.001, capsnet.routing_passes: 2}}
  three-passes: {method: capsnet, set: {capsnet.learning_rate: 0.001, capsnet.routing_passes: 3}}
  rate-0.1: {method: capsnet, set: {capsnet.learning_rate: 0.1}}
  rate-0.01: {method: capsnet, set: {capsnet.learning_rate: 0.01}}
  rate-0.0001: {method: capsnet, set: {capsnet.learning_rate: 0.0001}}
