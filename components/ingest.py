from kfp.dsl import HTML, Dataset, Metrics, Output


def ingest(
    data: str,
    storage: str,
    splits: str,
    settings: str,
    dataset: Output[Dataset],
    counts: Output[Metrics],
    page: Output[HTML],
) -> None:
    """Fetch a version of the data, check its hashes, and pack it. Kubeflow pays for each file."""
    import shutil
    import tempfile
    from pathlib import Path

    from weftscan.common.storage import open_storage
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
    for name, count in {**summary["splits"], "problems": len(summary["problems"])}.items():
        counts.log_metric(name, count)
    Path(counts.path).touch()
