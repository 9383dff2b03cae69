# Every setting of the pipeline. Edit it here, or with `weftscan run --set KEY=VALUE`.
# A key that you delete takes its default; a key that weftscan doesn't know is an error.

data: outputs/sample  # `weftscan run DATA` points this at its versioned copy of DATA
methods: [weftnet]  # and any of wnet, ca-efficientdet, cascade-rcnn, capsnet; the best is registered
seed: 0

sample:
  images: 240  # generated cloth, for trying weftscan without data

ingest:  # docs/data.md explains each
  format: auto  # or, where two disagree, one of those in docs/labels.md, such as coco
  unlabelled: skip  # good says that images with no label or telling folder are mostly good cloth
  drop_good: false
  rename: {}  # such as {oil spot: stain, water spot: stain}, which merges the two
  ignore: []  # classes that are no defect to you
  mask_classes: auto  # a mask's class is its folder, or its value; or there is only one
  tianchi_categories: false  # true merges Tianchi's names into the contest's 20 categories
  zju_groups: []  # ZJU-Leaper's groups to read; empty reads all
  group_by: null  # paths that match this pattern alike share a split, as in 'roll_\d+'
  style_by: null  # what this pattern matches in a path names the style; null groups by look
  split_anew: false  # true passes over the set's own splits
  # Shares held out where the set has no such split. An image never becomes less held out.
  val: 0.167  # calibrates thresholds and picks the best method
  test: 0.167  # only ever scored

augment:
  paste:  # done once: defects of rare classes are copied onto other cloth
    rare_below: 0.5  # a class is topped up to this share of the commonest class's count
    copies: 3  # at most this many of one defect
  draw:  # drawn anew for every training crop
    flip: true
    # A quarter turn makes a broken end look like a broken pick, so `auto` turns an image only
    # if none of its classes has a preferred direction. Or: always, never.
    turn: auto
    zoom: 1.3  # scaled by up to this factor, either way
    # These two are for weftnet, on boxes in images that it shrinks.
    stretch: 1.25  # one side grows by up to this factor, and the other shrinks
    tilt: 0.6  # share of the zoomed crops that turn by any angle, if they may be turned
    brightness: 0.25  # brightness and contrast change by up to this share
    colour: 0.0  # and each colour channel by up to this share
    noise: 4.0  # largest standard deviation, in grey levels
    mixup: 0.05  # share of crops that are blended with another

cluster:
  window_match: 0.6  # each class gets the fewest windows that reach this mean IoU with its boxes
  scale: auto  # images are shrunk by this factor; `auto` shrinks as far as small defects allow
  regroup: false  # true learns and reports each group of like-shaped classes as one class

train:
  minutes: null  # for each method; null lets the length follow from the data
  steps: null  # overrides minutes; a timed run prints the value that repeats it exactly
  seed: null  # in place of `seed`, for training alone: the split stays as it is
  from_champion: true  # when the data has only grown, weftnet goes on from it in a third of the steps
  device: auto  # or cpu, cuda
  gpus: 1  # more train together under torchrun, each on batches of its own
  precision: auto  # mixed precision where the hardware gains from it; or fp32
  weights: null  # a folder of <backbone>.safetensors files, in place of Hugging Face

weftnet:
  backbone: mobilenetv4_conv_small.e2400_r224_in1k  # a timm name
  teacher: vit_small_patch14_reg4_dinov2.lvd142m  # a timm DINOv2; with null, no unknown defects are found
  teacher_inspects: false  # true runs the teacher itself on all cloth, which takes a GPU to keep up
  views: 8  # flips and turns of each place that the scan doubts; 0 runs the whole network on all cloth
  width: 64  # channels after the backbone
  learning_rate: 0.003
  backbone_learning_rate: 0.0003  # higher rates wipe out what pretraining taught
  weight_decay: 0.05
  int8: true  # CPUs run it in 8 bits, unless validation shows that this breaks it

# The published methods, sized for two CPU cores; `--preset paper` gives the papers' settings.
# In each: `crop` is the training crops' side (auto follows the defects' sizes); `epochs: null`
# lets the length follow from the data; `even_light` divides each pixel by the mean around it;
# pretrained weights learn at `backbone_share` of the learning rate. `protocol: published` trains as
# the paper did: with its augmentation in place of the `augment` section, at a constant rate, and
# with no pasting, class balancing, mining or clipping.

wnet:
  protocol: shared
  resnet: resnet18.a1_in1k  # null leaves this backbone out
  swin: swin_tiny_patch4_window7_224.ms_in1k  # likewise
  pretrained: true
  train_swin: false  # its gradients would double a step's time
  detail: dual  # the DBPP on the input; or tree, single, aspp, null
  decoder: dual  # or tree, single, aspp; unet, with no Swin and no detail, is a plain U-Net
  loss: gaussian  # or plain
  sigma: 0.2  # the Gaussian weight's width
  penalty: 0.1  # the paper's lambda, for undecided pixels
  dice: 1.0  # weight of extra terms without which a short run never learns specks
  crop: 112  # fills Swin's windows of 7 exactly
  batch_size: 6
  epochs: null
  even_light: true
  learning_rate: 0.003
  backbone_share: 0.1
  weight_decay: 0.0

ca-efficientdet:
  protocol: shared
  size: d0  # up to d7
  attention: true  # false keeps squeeze-excitation
  cross_edges: true  # with both false it is plain EfficientDet
  anchor_scale: auto  # in strides: 4, or 5 for d7
  dropout: 0.0  # the chance that a crop skips the last MBConv; earlier ones are skipped less
  train_wide_filters: false  # the backbone's 5 x 5 filters are slow to train on a CPU
  crop: auto
  batch_size: 4
  epochs: null
  even_light: true
  learning_rate: 0.003
  backbone_share: 0.2
  weight_decay: 0.0

cascade-rcnn:
  protocol: shared
  backbone: resnet18.a1_in1k  # any of timm's ResNets
  freeze_norms: false  # true keeps ImageNet's statistics, which don't suit evened light
  pyramid: true  # false uses only the features at stride 16
  anchors: clustered  # or, at the usual sizes, clustered_ratios, published or default
  stages: 3  # 1 is Faster R-CNN
  pyramid_width: 64
  head_width: 256
  proposals: 128  # for each crop in training; half as many in use
  regions: 32  # of those, what each head learns from
  pool_samples: 1  # RoIAlign's, along each side of a bin
  crop: auto
  batch_size: 4
  epochs: null
  even_light: true
  learning_rate: 0.001
  backbone_share: 0.5
  weight_decay: 0.0

capsnet:
  protocol: shared
  convolutions: [[32, 4, 2], [48, 3, 1], [64, 3, 2]]  # channels, kernel, stride
  batch_norm: true
  primary: [16, 3, 1]  # kinds of capsule, kernel, stride
  class_dimensions: 16
  routing_passes: 1  # the paper's best; 1 means uniform coupling
  overlap: 0.5  # between neighbouring windows
  voting: true  # touching windows agree on a class and a box before NMS
  margin: 24  # pixels of cloth cut along with a window, so that it can tell a part from a whole
  crop: auto
  batch_size: 8
  epochs: null
  even_light: true
  learning_rate: 0.002
  weight_decay: 0.0

evaluate:
  false_alarm_budget: 0.02  # share of good validation images that may be flagged
  match_iou: 0.5  # overlap at which a detection counts, for precision, recall and F1
  bootstrap_draws: 300  # for the headline figures' intervals

compare:
  # Measured on validation. `auto` is tianchi where most defects have boxes, and else found_ap.
  # Or name one of those, map10, map50, map50_95, f1, image_auroc, mean_dice, wnet_f or zju.
  measure: auto

register:
  name: weftscan  # in MLflow; models of generated cloth go under <name>-sample
  # A first champion needs this validation mAP at IoU 0.1, or this share of defects found less
  # that of good images flagged.
  floor: 0.2
  promotion: auto  # manual leaves a model that passes to `weftscan promote`
  gate:  # challenger against champion, on the test images that neither has seen
    confidence: 0.9  # share of paired bootstrap draws that the challenger must win
    draws: 500
    more_data_suffices: true  # one that learnt from newer data need only score no lower
    corrections_allowance: 0.05  # one that mends what operators corrected may score this much lower
    fewest_defective: 5  # groups of test images; with fewer, the champion stays
    false_alarm_budget: 0.02  # refuses a model whose share of good images flagged is surely higher
    recall_tolerance: 0.1  # the recall that any one class may lose,
    class_examples: 10  # if it has this many test defects

grade:  # the buyer's rules, for `weftscan roll`, `grade`, `cut` and `station`
  units: metric  # 75, 150 and 230 mm, and at most 4 points a metre; imperial has 3, 6 and 9 in, and yards
  limit: 40  # points
  limit_per: 100 yd2  # or 100 m2
  holes: [hole, pinhole, 破洞]  # classes with one of these words in their name, in any case or plural
  every_hole_4: false  # or else one up to 25 mm (1 in) scores 2
  smallest_mm: 0  # a defect with no side this long scores nothing, unless it is a hole
  shortest_piece: null  # in metres, or yards if imperial; with it, each roll gets a cut plan
  longest_piece: null  # null sets no limit
  # A roll's threshold is raised until false points should stay under this share of the limit,
  false_share: 0.05
  most_lost: 0.1  # unless over this share of the defects that validation found would be only doubtful

station:  # for `weftscan station`; see docs/station.md
  disk_gb: 50  # the most that its data folder takes; the oldest cloth goes first, and reviews last
  keep_cloth: true  # all of it, as JPEG, so that a missed defect can be added later
  signals:  # see docs/signals.md; with no host, nothing is sent
    stop:  # what stops the line
      longer_than_m: null  # a defect that runs this far along the cloth, such as 1
      repeats: null  # so many defects at one place across the cloth,
      repeats_within_m: 5  # within this length,
      repeats_across_mm: 20  # and this near one another across it
      classes: []  # any defect of these classes, such as [hole]
      blind_m: null  # uninspected cloth of this length in one piece, such as 0.5
      blind_s: null  # a camera that is blind or down for this long, such as 5
    mqtt:  # the password is read from WEFTSCAN_MQTT_PASSWORD
      host: null
      port: 1883
      topic: weftscan  # give each station its own
      username: null
      tls: false
      ca_file: null  # the broker's certificate authority, if the system doesn't know it
    modbus:
      host: null
      port: 502
      unit: 1
      stop_coil: 0  # on while the line must stand; addresses count from 0
      heartbeat_coil: 1  # changes at each heartbeat
    heartbeat_s: 1

kubeflow:  # read when the pipeline is compiled; every other section, at each run
  cpu_image: weftscan:0.2.0-cpu  # `make push` prints both names
  cuda_image: weftscan:0.2.0-cuda
  storage: s3://pipeline  # for checkpoints and earlier splits
  step_cpus: 4  # these three are for each step but training
  step_memory: 8Gi
  step_disk: 10Gi  # reserved on the node, unless null; three times the data's size is enough
  train:
    gpus: 1  # 0 trains on the CPU
    gpu_type: nvidia.com/gpu
    toleration: nvidia.com/gpu  # the key of the GPU nodes' taint, or null
    cpus: 8  # they draw the batches
    memory: 32Gi
    shared_memory: 8Gi  # the batches pass through it; it counts toward the memory
    disk: 10Gi
    retries: 3  # a pre-empted pod resumes from its checkpoint
  by_method: {}  # changes to `train`, such as {wnet: {gpus: 2, memory: 64Gi}}
