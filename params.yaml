# Every setting of the pipeline. Edit it here, or with `weftscan run --set KEY=VALUE`.
# A key that you delete takes its default; a key that weftscan doesn't know is an error.

data: outputs/sample  # `weftscan run DATA` points this at its versioned copy of DATA
methods: [weftnet]  # trained and compared; the best one is registered
seed: 0

sample:
  images: 240  # generated cloth, for trying weftscan without data

ingest:  # shares held out where the set has no such split; an image keeps its first split for good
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
    brightness: 0.25  # brightness and contrast change by up to this share
    noise: 4.0  # largest standard deviation, in grey levels
    mixup: 0.05  # share of crops that are blended with another

cluster:
  window_match: 0.6  # each class gets the fewest windows that reach this mean IoU with its boxes
  scale: auto  # images are shrunk by this factor; `auto` shrinks as far as small defects allow

train:
  minutes: null  # for each method; null lets the length follow from the data
  steps: null  # overrides minutes; give a run's recorded count to repeat it exactly
  device: auto  # or cpu, cuda
  precision: auto  # mixed precision where the hardware gains from it; or fp32
  weights: null  # a folder of <backbone>.safetensors files, in place of Hugging Face

weftnet:
  backbone: mobilenetv4_conv_small.e2400_r224_in1k  # a timm name
  width: 64  # channels after the backbone
  learning_rate: 0.003
  backbone_learning_rate: 0.0005  # higher rates wipe out what pretraining taught
  weight_decay: 0.05

evaluate:
  false_alarm_budget: 0.02  # share of good validation images that may be flagged
  match_iou: 0.5  # overlap at which a detection counts, for precision, recall and F1
  bootstrap_draws: 300  # for the headline figures' intervals

compare:
  measure: tianchi  # on validation; or map10, map50, map50_95, f1, image_auroc, mean_dice

register:
  name: weftscan  # in MLflow; models of generated cloth go under <name>-sample
  floor: 0.2  # validation mAP at IoU 0.1 that a first champion must reach
