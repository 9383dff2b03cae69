# What `--preset NAME` writes into params.yaml. `--preset default` undoes any of them.

quick:  # shows in a minute or so whether data and set-up work; its model is not for use
  train: {minutes: null, steps: 150}

paper:  # the published sizes and schedules, for GPUs
  cluster: {scale: 1.0}
  train: {minutes: null, steps: null}
  wnet:
    {train_swin: true, dice: 0.0, crop: 224, batch_size: 8, epochs: 100, even_light: false,
     learning_rate: 0.0001, backbone_share: 1.0}
  ca-efficientdet:
    {size: d3, train_wide_filters: true, crop: 416, batch_size: 4, epochs: 1000, even_light: false,
     learning_rate: 0.001, backbone_share: 1.0, weight_decay: 0.0005}
  cascade-rcnn:
    {backbone: resnet101.a1_in1k, pyramid_width: 256, head_width: 1024, proposals: 2000,
     regions: 512, pool_samples: 2, crop: 832, batch_size: 4, epochs: 36, even_light: false,
     learning_rate: 0.0001, backbone_share: 1.0}
  capsnet:
    {convolutions: [[256, 7, 1]], batch_norm: false, primary: [32, 9, 2], class_dimensions: 4,
     voting: false, margin: 0, crop: 640, batch_size: 4, epochs: 5, even_light: false,
     learning_rate: 0.001}
