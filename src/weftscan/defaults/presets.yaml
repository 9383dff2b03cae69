# What `--preset NAME` writes into params.yaml. `--preset default` undoes any of them.

quick:  # shows in a minute or so whether data and set-up work; its model is not for use
  train: {minutes: null, steps: 150}
