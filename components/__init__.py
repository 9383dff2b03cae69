"""A Kubeflow component for each step.

Kubeflow ships a component as its source text, so each imports what it needs inside its body, and
its annotations may use only what `from kfp.dsl import *` and `from typing import *` give.
Metrics have no file, so each is given one: the local cache takes a missing file for a miss.
"""
