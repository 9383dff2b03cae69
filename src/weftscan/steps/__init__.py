"""The pipeline's steps: paths and typed settings in, files out."""
