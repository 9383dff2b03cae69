"""Adding a style to a model from good cloth alone, with no gradients. docs/styles.md explains how.

`lesson.learn_style` does the whole job, and writes nothing. `screening` chooses the images, and
`fitting` fits one precision's thresholds to them.
"""
