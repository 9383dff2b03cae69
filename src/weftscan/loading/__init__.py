"""From a model's name (alias, version, method or folder) to an open detector.

`references.open_model` does the whole job. It finds the bundle's folder, through `registered` where
the name is MLflow's, and `bundles` opens that folder, through `gpu` where there is one.
"""
