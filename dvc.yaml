# weftscan pipeline. Run it with `weftscan run` or `dvc repro`; its settings are in params.yaml.
vars:
  # `weftscan run` points the links in .weftscan at the installed weftscan, which keeps
  # this file and dvc.lock the same on every machine. A checkout falls back on its .venv.
  - weftscan: env PATH=".weftscan/bin:$PATH:.venv/bin" weftscan
    code: .weftscan/code

# Stages depend on dataset.json, whose fingerprint stands for the images, labels and splits. So a
# change to the page beside it retrains nothing.
stages:
  sample:
    cmd: ${weftscan} sample --out outputs/sample
    deps:
      - ${code}/steps/sample.py
      - ${code}/formats
      - ${code}/data/synthetic
      - ${code}/data/patterns.py
      - ${code}/data/settings.py
      - ${code}/data/dataset.py
      - ${code}/data/records.py
      - ${code}/imaging
      - ${code}/common
    params: [seed, sample]
    outs:
      - outputs/sample: {cache: false}  # or `dvc pull` would miss it wherever it was never needed

  ingest:
    cmd: ${weftscan} ingest "${data}" --history split-history.csv --out outputs/dataset
    deps:
      - ${data}
      - ${code}/steps/ingest.py
      - ${code}/reports/data_page.py
      - ${code}/reports/drawing.py
      - ${code}/reports/pages.py
      - ${code}/reports/templates/data.html
      - ${code}/formats
      - ${code}/data
      - ${code}/imaging
      - ${code}/common
    params: [seed, ingest]
    outs:
      - outputs/dataset
      - split-history.csv: {persist: true, cache: false}  # read as well as written; keep it in git

  augment:
    cmd: ${weftscan} augment outputs/dataset --out outputs/augmented
    deps:
      - outputs/dataset/dataset.json
      - ${code}/steps/augment.py
      - ${code}/reports/drawing.py
      - ${code}/data/augment
      - ${code}/data/synthetic
      - ${code}/data/sufficiency.py
      - ${code}/data/dataset.py
      - ${code}/data/records.py
      - ${code}/imaging
      - ${code}/common
    params: [seed, augment]
    outs: [outputs/augmented]

  cluster:
    cmd: ${weftscan} cluster outputs/dataset --out outputs/priors
    deps:
      - outputs/dataset/dataset.json
      - ${code}/steps/cluster.py
      - ${code}/reports/figures.py
      - ${code}/reports/shapes.py
      - ${code}/priors
      - ${code}/formats
      - ${code}/data/settings.py
      - ${code}/data/sufficiency.py
      - ${code}/data/dataset.py
      - ${code}/data/records.py
      - ${code}/imaging
      - ${code}/common
    params: [seed, cluster]
    outs: [outputs/priors]

  train:
    foreach: ${methods}
    do:
      cmd: >-
        ${weftscan} train outputs/dataset --method ${item} --augmented outputs/augmented
        --priors outputs/priors --out outputs/trained/${item}
      deps:
        - outputs/dataset/dataset.json
        - outputs/augmented/pasted
        - outputs/priors/priors.json
        - ${code}/steps/train.py
        - ${code}/training
        - .weftscan/methods/${item}
        - ${code}/methods/common
        - ${code}/inference
        - ${code}/priors/priors.py
        - ${code}/priors/window_sizes.py
        - ${code}/data/augment
        - ${code}/data/synthetic
        - ${code}/data/sufficiency.py
        - ${code}/data/dataset.py
        - ${code}/data/records.py
        - ${code}/imaging
        - ${code}/common/console.py
        - ${code}/common/errors.py
        - ${code}/common/files.py
        - ${code}/common/parallel.py
        - ${code}/common/settings.py
        - ${code}/common/storage.py
        - ${code}/common/stored.py
      params: [seed, augment.draw, train, "${item}"]
      outs: ["outputs/trained/${item}"]

  evaluate:
    foreach: ${methods}
    do:
      cmd: >-
        ${weftscan} evaluate outputs/trained/${item} --dataset outputs/dataset
        --out outputs/evaluated/${item}
      deps:
        - outputs/trained/${item}
        - outputs/dataset/dataset.json
        - ${code}/steps/evaluate.py
        - ${code}/loading/bundles.py
        - ${code}/loading/gpu.py
        - ${code}/loading/probes.py
        - ${code}/training/record.py
        - ${code}/training/schedule.py
        - ${code}/evaluation
        - ${code}/methods/common
        - ${code}/inference
        - ${code}/priors/priors.py
        - ${code}/data/augment
        - ${code}/data/sufficiency.py
        - ${code}/data/dataset.py
        - ${code}/data/records.py
        - ${code}/imaging
        - ${code}/common
      params: [seed, evaluate]
      outs:
        - outputs/evaluated/${item}/bundle
        - outputs/evaluated/${item}/detections.parquet
        - outputs/evaluated/${item}/draws.json
        - outputs/evaluated/${item}/scores.json
        - outputs/evaluated/${item}/training.json
      metrics: ["outputs/evaluated/${item}/metrics.json"]
      plots:
        - outputs/evaluated/${item}/loss.json: {x: step, y: loss}
        - outputs/evaluated/${item}/precision-recall.json: {x: recall, y: precision}

  compare:
    cmd: ${weftscan} compare outputs/evaluated --dataset outputs/dataset --out outputs/comparison
    deps:
      - outputs/evaluated
      - outputs/dataset/dataset.json
      - ${code}/steps/compare.py
      - ${code}/reports
      - ${code}/training/record.py
      - ${code}/training/schedule.py
      - ${code}/evaluation
      - ${code}/inference
      - ${code}/priors/priors.py
      - ${code}/data/augment
      - ${code}/data/dataset.py
      - ${code}/data/records.py
      - ${code}/imaging
      - ${code}/common
    params: [methods, compare]
    outs: [outputs/comparison]

  register:
    cmd: >-
      ${weftscan} register outputs/comparison --evaluated outputs/evaluated
      --dataset outputs/dataset --out outputs/registration
    always_changed: true  # the registry lies outside DVC; the step itself never registers twice
    deps:
      - outputs/comparison
      - outputs/evaluated
      - outputs/dataset
    params: [seed, register]
    outs: [outputs/registration]
