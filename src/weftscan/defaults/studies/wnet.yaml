title: "WNet: backbones, modules and loss"
about: What is lost without each of WNet's parts? It needs outlined defects.
measure: wnet_f
seeds: [0, 1, 2]
published: {source: "Qu et al., table 6", data: "ZJU-Leaper's group 4", measure: F}
set: {cluster.regroup: false}
variants:
  whole: {method: wnet, published: 0.7486}
  resnet-only: {method: wnet, set: {wnet.swin: null}, published: 0.6819}
  swin-only: {method: wnet, set: {wnet.resnet: null}, published: 0.6823}
  no-detail: {method: wnet, set: {wnet.detail: null}, published: 0.7391}
  aspp-detail: {method: wnet, set: {wnet.detail: aspp}, published: 0.7393}
  aspp-decoder: {method: wnet, set: {wnet.decoder: aspp}, published: 0.7293}
  aspp-both: {method: wnet, set: {wnet.detail: aspp, wnet.decoder: aspp}, published: 0.7356}
  single-branch: {method: wnet, set: {wnet.detail: single, wnet.decoder: single}, published: 0.7335}
  plain-bce: {method: wnet, set: {wnet.loss: plain}, published: 0.7407}
  no-pretraining:  # random backbones must learn at the full rate
    method: wnet
    set: {wnet.pretrained: false, wnet.train_swin: true, wnet.backbone_share: 1.0}
    published: 0.699
