from kfp.dsl import HTML, Dataset, Metrics, Output


def ingest(
    data: str,
    storage: str,
    splits: str,
    settings: str,
    dataset: Output[Dataset],
    counts: Output[Metrics],
    page: Output[HTML],
) -> bool:
    """Fetch a version of the data and pack it. The result is whether it has enough boxes."""
    import shutil
    import tempfile
    from pathlib import Path

    from weftscan.common.storage import open_storage
    from weftscan.data.dataset import Dataset as Packed
    from weftscan.data.sufficiency import has_enough_boxes
    from weftscan.kubeflow.remote import DataVersion, fetch_data
    from weftscan.kubeflow.revision import params_from
    from weftscan.reports.data_page import DATA_PAGE
    from weftscan.steps.ingest import ingest

    params = params_from(settings)
    with tempfile.TemporaryDirectory() as scratch:
        folder, history = Path(scratch, "data"), Path(scratch, "history.csv")
        fetch_data(DataVersion.model_validate_json(data), folder)
        history.write_bytes(open_storage(storage).read(splits) or b"")
        summary = ingest(folder, Path(dataset.path), params.ingest, params.seed, history)
    shutil.copyfile(Path(dataset.path, DATA_PAGE), page.path)
    for split, count in summary["splits"].items():
        counts.log_metric(split, count)
    for listed in ("styles", "problems"):
        counts.log_metric(listed, len(summary[listed]))
    Path(counts.path).touch()
    dataset.metadata["styles"] = list(summary["styles"])
    return has_enough_boxes(Packed(Path(dataset.path)))
