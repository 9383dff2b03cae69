from typing import NamedTuple


def resolve(
    repository: str, ref: str, methods: list, pinned_methods: bool, storage: str, image: str
) -> NamedTuple(
    "Resolved",
    [
        ("data", str),
        ("splits", str),
        ("champion", str),
        ("ingest", str),
        ("augment", str),
        ("cluster", str),
        ("train", dict),
        ("need_boxes", list),
        ("evaluate", str),
        ("compare", str),
        ("params", str),
        ("provenance", dict),
    ],
):
    """Turn a git ref into the data's hash and each step's settings. It must never be cached."""
    import json

    from weftscan import __version__
    from weftscan.kubeflow.champion import shelve_champion
    from weftscan.kubeflow.earlier_splits import pin_splits
    from weftscan.kubeflow.revision import read_revision, stage_settings
    from weftscan.registry.rights import require_rights
    from weftscan.registry.store import Store

    revision = read_revision(repository, ref)
    if not pinned_methods:
        revision.require_methods(methods)
    params = revision.params.model_copy(update={"methods": methods})
    require_rights(Store.server(), params.registration.name)  # now, and not after the training
    return (
        revision.data.model_dump_json(),
        pin_splits(revision, storage, image),
        shelve_champion(params.registration.name, storage),
        stage_settings(params, "ingest"),
        stage_settings(params, "augment"),
        stage_settings(params, "cluster"),
        {method: stage_settings(params, "train", method) for method in methods},
        params.methods_that_need_boxes,
        stage_settings(params, "evaluate"),
        stage_settings(params, "compare"),
        json.dumps(params.as_written()),
        {
            "weftscan.version": __version__,
            "mlflow.source.git.commit": revision.commit,
            "data.dvc_hash": revision.data.md5,
            "image": image,
        },
    )


def settings(by_method: dict, method: str, need_boxes: list, has_boxes: bool) -> str:
    """Pick one method's settings, so that an edit to another's leaves its training cached.

    Every training waits for this, so none starts if any method lacks the boxes that it needs.
    """
    if need_boxes and not has_boxes:
        from weftscan.workspace.inputs import too_few_boxes

        raise too_few_boxes(need_boxes)
    return str(by_method[method])
