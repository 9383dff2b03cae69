# What `--preset NAME` writes into params.yaml. `--preset default` undoes any of them.

quick:  # shows in a minute or so whether data and set-up work; its model is not for use
  train: {minutes: null, steps: 150}

paper:  # the published sizes and protocols, for GPUs; docs/papers.md explains it
  methods: [wnet, ca-efficientdet, cascade-rcnn, capsnet]
  ingest: {split_anew: true, val: 0.1, test: 0.1}
  augment: {paste: {copies: 0}}
  cluster: {scale: 1.0, regroup: true}
  train: {minutes: null, steps: null}
  wnet:
    {protocol: published, train_swin: true, detail: tree, decoder: tree, dice: 0.0, crop: 224,
     batch_size: 8, epochs: 100, even_light: false, learning_rate: 0.0001, backbone_share: 1.0}
  ca-efficientdet:
    {protocol: published, size: d3, dropout: 0.2, train_wide_filters: true, crop: 416,
     batch_size: 4, epochs: 1000, even_light: false, learning_rate: 0.001, backbone_share: 1.0,
     weight_decay: 0.0005}
  cascade-rcnn:
    {protocol: published, backbone: resnet101.a1_in1k, freeze_norms: true,
     anchors: clustered_ratios, pyramid_width: 256, head_width: 1024, proposals: 2000,
     regions: 512, pool_samples: 2, crop: 832, batch_size: 4, epochs: 36, even_light: false,
     learning_rate: 0.0001, backbone_share: 1.0}
  capsnet:
    {protocol: published, convolutions: [[256, 6, 1]], batch_norm: false, primary: [32, 9, 2],
     class_dimensions: 4, voting: false, margin: 0, crop: 640, batch_size: 4, epochs: 5,
     even_light: false, learning_rate: 0.001}
