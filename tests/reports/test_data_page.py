from helpers import write_image, write_text

from weftscan.steps.ingest import ingest

NAME = "<i>破洞</i>"


def test_the_data_page_keeps_names_as_text(tmp_path, params, open_page):
    for name in ("<img src=x>", "unlabelled <b>"):
        write_image(tmp_path / f"data/{name}.png")
    write_text(tmp_path / "data/<img src=x>.txt", "0 0.5 0.5 0.2 0.5")
    write_text(tmp_path / "data/classes.txt", NAME)
    ingest(tmp_path / "data", tmp_path / "set", params.ingest, 0)
    page = open_page(tmp_path / "set/data.html")
    assert all(
        words in page.inner_text("body") for words in (NAME, "<img src=x>", "unlabelled <b>")
    )
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert widths == [180, 180]  # the class's example and the style's, and no `<img src=x>`
