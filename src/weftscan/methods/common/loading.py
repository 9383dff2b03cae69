"""The one import of the MLflow models that weftscan 0.1.0 registered.

Such a model brings its own copy of weftscan, but gets this one if it was imported first.
"""

from weftscan.loading.bundles import open_bundle

__all__ = ["open_bundle"]
