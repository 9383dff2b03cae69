title: "WNet against a U-Net"
about: >-
  Does WNet outline defects better than a ResNet-18 U-Net that is trained alike? The paper's own rivals
  are seven saliency networks, from 0.650 to 0.741. It needs outlined defects.
measure: wnet_f
seeds: [0, 1, 2]
published: {source: "Qu et al., table 5", data: "ZJU-Leaper's groups 1 to 4", measure: mean F}
set: {cluster.regroup: false}
variants:
  unet: {method: wnet, set: {wnet.decoder: unet, wnet.swin: null, wnet.detail: null, wnet.loss: plain}}
  wnet: {method: wnet, published: 0.7479}
