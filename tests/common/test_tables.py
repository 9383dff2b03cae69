import pytest
from helpers import write_text
from hypothesis import given
from hypothesis import strategies as st

from weftscan import UserError
from weftscan.common.tables import as_text, format_table, read_table

COLUMNS, NUMERIC = {"label": (), "x_mm": (), "y_mm": ()}, ("x_mm", "y_mm")


def parse(folder, text):
    write_text(folder / "a.csv", text)
    rows = read_table(folder / "a.csv", COLUMNS, NUMERIC)
    return [(row.text("label"), *map(row.number, NUMERIC)) for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        "label,x_mm,y_mm\nhole,1.5,1234\n",
        "\ufeffRoll 7, reviewed\r\n\r\nLABEL;X mm;Y (mm);\r\n;;;\r\n hole ;1,5;1234;\r\n\r\n",
        "sep=;\nlabel;x_mm;y_mm\nhole;1,5;1.234",
        'y_mm,note,label,x_mm\n"1,234","a, b",hole,1.5',
        '"label"\t"x_mm"\t"y_mm"\rhole\t1.5E+00\t1\u00a0234',
        'label,x_mm,y_mm\nhole,"1,5","1.234,0"',
    ],
)
def test_as_spreadsheets_save_it(tmp_path, text):
    assert parse(tmp_path, text) == [("hole", 1.5, 1234)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("label;x_mm;y_mm\nhole;1;1,234", "thousands or decimals"),
        ("label,x_mm,y_mm\nhole,1,5,1234", "line 2: it has more cells"),
        ("label,x_mm,y_mm\nhole,1,", "y_mm is empty"),
        ("label,x_mm,y_mm\nhole,nan,1", "not a number"),
        ("label;x_mm;y_mm\nhole;1.5.2027;1", "not a number"),
        ("label,x_mm,y_mm,X_MM\nhole,1,2,3", "two columns"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, text, cause):
    with pytest.raises((UserError, ValueError), match=cause):
        parse(tmp_path, text)


@given(st.text("=+-@',;\"a破 ", min_size=1).map(str.strip), st.floats(-1e7, 1e7))
def test_text_and_numbers_come_back(tmp_path_factory, label, number):
    text = format_table([list(COLUMNS), [as_text(label), round(number, 3), 0]]).decode()
    assert parse(tmp_path_factory.mktemp("t"), text) == [(label, round(number, 3), 0)]
    assert not as_text(label).startswith(("=", "+", "-", "@"))
