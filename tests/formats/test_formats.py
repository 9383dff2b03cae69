"""The same labels, written in every format; and what is particular to each."""

import base64
import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from helpers import ingest_settings, mask, write_image, write_text
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools import mask as coco_masks

from weftscan import UserError
from weftscan.common.tables import format_table
from weftscan.data.dataset import Dataset
from weftscan.steps.ingest import ingest

WIDTH, HEIGHT, NAMES = 50, 40, ["破洞", "oil spot", "Knot"]
BOX = [20, 10, 30, 30]


def corners(box):
    return [box[:2], [box[2], box[1]], box[2:], [box[0], box[3]]]


def filled(box, value=1):
    drawn = np.zeros((HEIGHT, WIDTH), np.uint8)
    drawn[box[1] : box[3], box[0] : box[2]] = value
    return drawn


def write_json(path, content):
    write_text(path, "\ufeff" + json.dumps(content, ensure_ascii=False))


def write_yolo(root, labelled, polygons=False):
    write_text(root / "classes.txt", "\n".join(NAMES))
    for name, defects in labelled.items():
        lines = []
        for label, box in defects:
            low, high = np.reshape(box, (2, 2))
            points = corners(box) if polygons else [(low + high) / 2, high - low]
            shares = np.divide(points, [WIDTH, HEIGHT]).flat
            lines.append(" ".join([str(label), *(f"{share:.6f}" for share in shares)]))
        write_text(root / name.replace(".png", ".txt"), "\r\n".join(lines))


def write_coco(root, labelled, shape=lambda box: [], **image):
    annotations = [
        {
            "image_id": number,
            "category_id": label + 1,
            "bbox": sides(box),
            "segmentation": shape(box),
        }
        for number, defects in enumerate(labelled.values())
        for label, box in defects
    ]
    images = [{"id": n, "file_name": name, **image} for n, name in enumerate(labelled)]
    categories = [{"id": n, "name": name} for n, name in enumerate(["unused", *NAMES])]
    document = {"images": images, "annotations": annotations, "categories": categories}
    write_json(root / "_annotations.coco.json", document)


def runs(drawn):
    encoded = coco_masks.encode(np.asfortranarray(drawn))
    return encoded | {"counts": encoded["counts"].decode()}


def xml_box(tag, box):
    cells = (f"<{k}>{v}</{k}>" for k, v in zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True))
    return f"<{tag}>{''.join(cells)}</{tag}>"


def write_voc(root, labelled, width=WIDTH, head=""):
    size = f"<size><width>{width}</width><height>{HEIGHT}</height></size>"
    for name, defects in labelled.items():
        items = (
            f"<object><name>{NAMES[k]}</name>{xml_box('bndbox', b)}</object>" for k, b in defects
        )
        text = f"{head}<annotation><filename>old.jpg</filename>{size}{''.join(items)}</annotation>"
        write_text(root / "Annotations" / name.replace(".png", ".xml"), text)


def write_labelme(root, labelled):
    for name, defects in labelled.items():
        shapes = [
            {"label": NAMES[label], "shape_type": "rectangle", "points": corners(box)[1::2]}
            for label, box in defects
        ]
        write_json(root / name.replace(".png", ".json"), {"shapes": shapes, "imagePath": name})


def write_tianchi(root, labelled):
    entries = [
        {"name": name, "defect_name": NAMES[label], "bbox": box}
        for name, defects in labelled.items()
        for label, box in defects
    ]
    write_json(root / "Annotations/anno_train.json", entries)


def write_csv(root, labelled):
    rows = [
        f"{name};{NAMES[label]};" + ";".join(f"{value},0" for value in box)
        for name, defects in labelled.items()
        for label, box in defects
    ]
    write_text(root / "a.csv", "\n".join(["Filename;Class;XMIN;YMIN;XMAX;YMAX", *rows]))


def write_masks(root, labelled):
    write_text(root / "classes.txt", "\n".join(NAMES))
    for name, defects in labelled.items():
        layers = (filled(box, label + 1) for label, box in defects)
        write_image(root / "masks" / name, sum(layers, filled([0] * 4)))


def write_cvat(root, labelled, shape=None):
    def box(b):
        return 'box xtl="{}" ytl="{}" xbr="{}" ybr="{}" rotation="0.00"'.format(*b)

    images = (
        f'<image name="{name}" width="{WIDTH}" height="{HEIGHT}">'
        + "".join(f'<{(shape or box)(b)} label="{NAMES[k]}"/>' for k, b in defects)
        + "</image>"
        for name, defects in labelled.items()
    )
    write_text(root / "annotations.xml", f"<annotations>{''.join(images)}</annotations>")


def cvat_mask(box):
    width, height = box[2] - box[0], box[3] - box[1]
    place = f'left="{box[0]}" top="{box[1]}" width="{width}" height="{height}"'
    return f'mask rle="0, {width * height}" {place}'


def sides(box):
    return [*box[:2], box[2] - box[0], box[3] - box[1]]


def write_datumaro(root, labelled):
    items = [
        {
            "id": name.removesuffix(".png"),
            "annotations": [{"type": "bbox", "label_id": k, "bbox": sides(b)} for k, b in defects],
        }
        for name, defects in labelled.items()
    ]
    categories = {"label": {"labels": [{"name": name} for name in NAMES]}}
    write_json(root / "annotations/default.json", {"categories": categories, "items": items})


def write_label_studio(root, labelled, kind):
    rows = []
    for number, (name, defects) in enumerate(labelled.items(), 1):
        regions = [
            dict(zip(("x", "y", "width", "height"), percent.tolist(), strict=True))
            | {"rotation": 0, "rectanglelabels": [NAMES[label]]}
            for label, box in defects
            for percent in [100 * np.divide(sides(box), [WIDTH, HEIGHT] * 2)]
        ]
        image = {"image": f"/data/upload/1/0a1b2c3d-{name}"}
        full = {"data": image, "annotations": [{"result": [{"value": one} for one in regions]}]}
        short = image | {"annotation_id": number, "annotator": 1, "box": regions}
        rows.append(full if kind == "json" else short)
    if kind != "csv":
        return write_json(root / "project.json", rows)
    cells = ([*list(row.values())[:-1], json.dumps(row["box"])] for row in rows)
    return write_text(root / "project.csv", format_table([list(rows[0]), *cells]).decode())


def write_createml(root, labelled):
    def centred(box):
        x, y, width, height = sides(box)
        return {"x": x + width / 2, "y": y + height / 2, "width": width, "height": height}

    entries = [
        {
            "image": name,
            "annotations": [{"label": NAMES[k], "coordinates": centred(b)} for k, b in own],
        }
        for name, own in labelled.items()
    ]
    write_json(root / "_annotations.createml.json", entries)


def write_dota(root, labelled):
    for name, defects in labelled.items():
        lines = [" ".join(map(str, [*np.ravel(corners(b)), NAMES[k], 0])) for k, b in defects]
        write_text(root / "labelTxt" / name.replace(".png", ".txt"), "\n".join(["gsd:1", *lines]))


def write_several(root, labelled):
    for write in (write_voc, write_csv, write_yolo, write_masks):
        write(root, labelled)


WRITERS = {
    "yolo": write_yolo,
    "yolo polygons": lambda *a: write_yolo(*a, polygons=True),
    "coco": write_coco,
    "coco polygons": lambda *a: write_coco(*a, lambda box: [np.ravel(corners(box)).tolist()]),
    "coco runs": lambda *a: write_coco(*a, lambda box: runs(filled(box))),
    "voc": write_voc,
    "labelme": write_labelme,
    "tianchi": write_tianchi,
    "csv": write_csv,
    "masks": write_masks,
    "cvat": write_cvat,
    "cvat masks": lambda *a: write_cvat(*a, cvat_mask),
    "datumaro": write_datumaro,
    "label studio": lambda *a: write_label_studio(*a, "json"),
    "label studio min": lambda *a: write_label_studio(*a, "min"),
    "label studio csv": lambda *a: write_label_studio(*a, "csv"),
    "createml": write_createml,
    "dota": write_dota,
    "several at once": write_several,
}


@st.composite
def defects(draw):
    """At most one in each of three columns, so that masks keep them apart."""
    found = []
    for column in draw(st.lists(st.integers(0, 2), unique=True)):
        left, top = 18 * column + draw(st.integers(0, 4)), draw(st.integers(0, 30))
        box = [left, top, left + draw(st.integers(2, 8)), top + draw(st.integers(1, 10))]
        found.append((draw(st.integers(0, 2)), box))
    return found


@settings(max_examples=5)
@given(st.lists(defects(), min_size=1, max_size=5).filter(any))
def test_the_same_labels_in_any_format_give_the_same_data_set(all_defects):
    labelled = {f"{number}.png": own for number, own in enumerate(all_defects)}
    results, chosen = {}, ingest_settings(unlabelled="good")
    for kind, write in WRITERS.items():
        with tempfile.TemporaryDirectory() as scratch:
            root, out = Path(scratch, "data"), Path(scratch, "out")
            for number, name in enumerate(labelled):
                write_image(root / name, seed=number)
            write(root, labelled)
            summary, dataset = ingest(root, out, chosen, 0), Dataset(out)
            results[kind] = (
                summary,
                dataset.info.classes,
                [
                    (
                        r.split,
                        r.boxes.tolist(),
                        r.labels.tolist(),
                        dataset.sample(r).filled_mask().tolist(),
                    )
                    for r in dataset.records
                    if not r.drawn
                ],
            )
        assert results[kind] == results["yolo"], kind
    _, classes, records = results["yolo"]
    for (_, boxes, labels, _), own in zip(records, all_defects, strict=True):
        read_back = zip((classes[label] for label in labels), boxes, strict=True)
        assert sorted(read_back) == sorted((NAMES[label], box) for label, box in own)


def test_compressed_runs_are_pycocotools(data, read, tmp_path):
    drawn = (np.random.default_rng(0).random((HEIGHT, WIDTH)) < np.linspace(0, 1, WIDTH)).view("u1")
    write_image(data / "a.png")
    write_coco(data, {"a.png": [(0, BOX)]}, lambda _: runs(drawn))
    record = read()[1]["a.png"]
    assert np.array_equal(Dataset(tmp_path / "out").mask(record), drawn)


def test_coco_files_find_the_images_of_their_own_split(data, read):
    for split, own in (("train", [(0, BOX)]), ("valid", []), ("test", [(1, BOX)])):
        write_image(data / split / "1.png")
        write_coco(data / split, {"1.png": own})
    labels = {
        record.split: record.labels.tolist() for record in read()[1].values() if not record.drawn
    }
    assert labels == {"train": [1], "val": [], "test": [0]}


@pytest.mark.parametrize(
    ("kind", "points", "box", "area"),
    [
        ("polygon", [[10, 10], [40, 10], [10, 30]], [10, 10, 40, 30], 300),
        ("circle", [[25, 20], [25, 30]], [15, 10, 35, 30], 314),
        ("line", [[10, 20], [40, 20]], [5, 15, 45, 25], 378),
        ("point", [[0, 0]], [0, 0, 5, 5], 20),
    ],
)
def test_labelme_shapes_on_an_embedded_image(data, read, tmp_path, kind, points, box, area):
    write_image(tmp_path / "a.png")
    embedded = base64.b64encode((tmp_path / "a.png").read_bytes()).decode()
    shapes = [{"label": "hole", "shape_type": kind, "points": points}]
    write_json(data / "a.json", {"shapes": shapes, "imagePath": "..\\a.png", "imageData": embedded})
    record = read()[1]["a.png"]
    assert record.boxes.tolist() == [box]
    assert int(Dataset(tmp_path / "out").mask(record).sum()) == pytest.approx(area, rel=0.15, abs=6)


def test_tianchis_categories(data, read):
    entries = [{"name": "a.jpg", "defect_name": n, "bbox": BOX} for n in ("油渍", "污渍", "破洞")]
    write_json(data / "Annotations/anno_train.json", entries)
    for name in ("defect_Images/a.jpg", "defect_Images/unlisted.jpg", "normal_Images/b.jpg"):
        write_image(data / name)
    summary, _ = read(tianchi_categories=True)
    assert summary["defects"] == {"水渍/油渍/污渍": 2, "破洞": 1}
    assert (summary["good"], summary["verdict_only"], len(read()[0]["defects"])) == (1, 1, 3)


def test_zju_leaper_with_its_own_splits_and_with_wnets_protocol(data, read, tmp_path):
    for number in range(1, 25):
        defective, name = number % 2, f"{number:06d}"
        write_image(data / f"Images/{name}.jpg")
        box = xml_box("bbox", BOX) if defective else ""
        text = f"<defective>{defective}</defective>{box}"
        write_text(data / f"Annotations/xmls/{name}.xml", f"<annotation>{text}</annotation>")
        if defective:
            write_image(data / f"Annotations/masks/{name}.png", mask())
    for file, last in (("total", 24), ("Groups/group1", 20)):
        ids = [f"{number:06d}" for number in range(1, last + 1)]
        halves = {"defect": ids[::2], "normal": ids[1::2]}
        lists = {kind: {"test": own[:4], "train": own[4:]} for kind, own in halves.items()}
        write_json(data / f"ImageSets/{file}.json", lists)
    summary, _ = read(zju_groups=[1], drop_good=True, split_anew=True, val=0.1, test=0.1)
    assert (summary["splits"], summary["problems"]) == ({"train": 8, "val": 1, "test": 1}, [])
    (tmp_path / "out/split-history.csv").unlink()
    summary, records = read()
    assert (summary["good"], summary["defects"], summary["splits"]["test"]) == (
        12,
        {"defect": 12},
        8,
    )
    assert np.array_equal(Dataset(tmp_path / "out").mask(records["Images/000001.jpg"]), mask(1))


ENTITIES = '<!DOCTYPE a [<!ENTITY x "hole"><!ENTITY y SYSTEM "../secret.txt">]>'


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (
            lambda d: write_voc(d, {"a.png": []}, width=100),
            "a.xml: says that its image is 100 x 40",
        ),
        (lambda d: write_voc(d, {"a.png": [(0, [0.1, 0.1, 0.5, 0.5])]}), "object 1: .*units"),
        (lambda d: write_voc(d, {"a.png": [(0, ["1,5", 1, 9, 9])]}), "decimal points"),
        (lambda d: write_voc(d, {"a.png": []}, head=ENTITIES), "a.xml: declares XML entities"),
        (lambda d: write_coco(d, {"a.png": []}, width=40, height=50), "a.png is 40 x 50"),
        (lambda d: write_coco(d, {"a.png": [(7, BOX)]}), "category 8 is not listed"),
        (lambda d: write_coco(d, {"a.png": [(0, BOX)]}, lambda _: runs(mask(1).T)), "doesn't fit"),
        (lambda d: write_coco(d, {"../secret.png": []}), r"has no image \.\./secret"),
        (lambda d: write_text(d / "all.json", '{"images": ['), "all.json: is not valid JSON"),
        (lambda d: write_text(d / "a.json", "[" * 100_000), "nested too deeply"),
        (lambda d: write_text(d / "a.txt", " " * (33 << 20)), "larger than 32 MB"),
        (lambda d: write_text(d / "a.txt", "x\n" * 10_001), "over 10000 defects"),
        (lambda d: (d / ("a/" * 65)).mkdir(parents=True), "64 folders deep"),
    ],
)
def test_what_cannot_be_trusted_is_refused_by_name(data, read, tmp_path, write, cause):
    write_image(data / "a.png")
    write_image(tmp_path / "secret.png")
    write(data)
    with pytest.raises(UserError, match=cause):
        read(unlabelled="good")
