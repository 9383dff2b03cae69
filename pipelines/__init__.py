"""The retraining pipeline for Kubeflow: `python -m pipelines --help`."""
