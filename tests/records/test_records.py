import json
import pickle

import pandas as pd
import pytest

import occupancy_core as oc
from occupancy_core.records import Filters, Reading, read_table, to_csv
from tests.records.sheets import reasons, sheet, workbook

MIXED = sheet(
    species=["Robin", "Wren", "Adder", "Robin", "Wren"],
    taxon_group=["bird", "bird", "reptile", "bird", "bird"],
    date=["2019-05-01", "2020-06-01", "2020-12-01", "2020", "2021-01-15"],
    gridref=["SU1234", "SU1234", "SU5678", "TQ3080", "SU13"],
    county=["Wilts", "Wilts", "Berks", "London", "Wilts"],
    verification=["Accepted", "Unconfirmed", "Accepted", "Accepted", "Accepted"],
)


def test_a_simulated_season_survives_download_and_upload():
    records = oc.simulate_season(oc.Scenario(), seed=1).records
    again = oc.read_records(records.to_csv())
    pd.testing.assert_frame_equal(again.table.astype(str), records.table.astype(str))
    assert again.grid == records.grid


def test_the_key_changes_with_anything_that_changes_results():
    records = oc.read_records(MIXED)
    others = [
        oc.read_records(MIXED.replace(b"SU5678", b"SU5679")),
        oc.read_records(MIXED, columns={"group": None}),
        records.filtered(months=[5]),
        records.filtered(months=[6]),
        records.with_covariates(pd.DataFrame({"cell": ["SU1234"], "height": [1]})),
        records.with_covariates(pd.DataFrame({"cell": ["SU1234"], "height": [2]})),
    ]
    assert len({records.key, *(other.key for other in others)}) == 7
    assert pickle.loads(pickle.dumps(oc.read_records(MIXED))).key == records.key


@pytest.mark.parametrize(
    ("filters", "rows", "name"),
    [
        ({"groups": ["Reptile"]}, [4], "taxon group"),
        ({"years": (2020, 2020)}, [3, 4, 5], "years"),
        ({"months": [12, 1]}, [4, 6], "months"),
        ({"regions": ["wilts"]}, [2, 3, 6], "region"),
        ({"squares": ["su13", "TQ"]}, [2, 3, 5, 6], "squares"),
        ({"box_km": (450, 100, 600, 200)}, [4, 5], "area"),
        ({"confirmed_only": True}, [2, 4, 5, 6], "verification"),
    ],
)
def test_filters_set_rows_aside_by_name(filters, rows, name):
    records = oc.read_records(MIXED).filtered(**filters)
    assert records.table["row"].tolist() == rows
    assert set(reasons(records).values()) == {f"Left out by the {name} filter"}
    assert records.rows_in_file == 5


@pytest.mark.parametrize(
    ("filters", "cause"),
    [
        ({"years": (1990, 1991)}, "The years filter leaves no records"),
        ({"groups": ["reptile"], "months": [5]}, "months filter together with the other filters"),
        ({"squares": ["Narnia"]}, "'Narnia' in the squares filter"),
        ({"months": [13]}, "from 1 to 12"),
        ({"years": "recent"}, "'years' is wrong"),
        ({"colour": "red"}, "no option 'colour'"),
    ],
)
def test_bad_filters_are_named(filters, cause):
    with pytest.raises(oc.InputError, match=cause):
        oc.read_records(MIXED).filtered(**filters)


@pytest.mark.parametrize(
    "options",
    [
        Reading(columns=(("date", "When"), ("site", None)), day_first=False, crs="EPSG:3006"),
        Filters(groups=("bird",), years=(2000, 2010), box_km=(0, 1, 2.5, 3), confirmed_only=True),
    ],
)
def test_options_survive_json(options):
    assert type(options).from_dict(json.loads(json.dumps(options.to_dict()))) == options


def test_downloads_keep_text_as_text_and_numbers_as_numbers():
    text = ["=1+1", "+44", "-x", "@home", " =2", "plain"]
    table = pd.DataFrame({"=name": text, "kind": pd.Categorical(text), "height": -1.5})
    lines = to_csv(table).decode().splitlines()
    assert lines[:3] == ["'=name,kind,height", "'=1+1,'=1+1,-1.5", "'+44,'+44,-1.5"]
    assert all(line.startswith("'") for line in lines[:-1])
    assert read_table(to_csv(table))["kind"].tolist() == [value.strip() for value in text]


@pytest.mark.parametrize(
    "data",
    [
        b"site,height,cover\nA,1200,0.5\nB,-3,NA\n",
        b"Habitat survey\n\nsite;height;cover\nA;1.200;0,5\nB;-3;\n",
        b'site,height,cover\n,(m),(share)\nA,"1,200",0.5\nB,(3),#DIV/0!\nTotal,1197,\n',
        "site\theight\tcover\nA\t1\xa0200\t0,5\nB\t−3\tn/a\n".encode("utf-16"),
        workbook(Notes=[["x"]], Sites=[["site", "height", "cover"], ["A", 1200, 0.5], ["B", -3]]),
    ],
    ids=range(5),
)
def test_other_tables_have_numbers_as_numbers(data):
    expected = pd.DataFrame({"site": ["A", "B"], "height": [1200, -3], "cover": [0.5, None]})
    pd.testing.assert_frame_equal(read_table(data), expected)


def test_other_tables_keep_names_apart():
    table = read_table(b"site,square,wet,habitat\n1.1,NA,TRUE,wood\n1.10,SU,FALSE,NA\n")
    assert table["site"].tolist() == ["1.1", "1.10"]
    assert table["square"].tolist() == ["NA", "SU"]
    assert table["wet"].tolist() == [True, False]
    assert table["habitat"].isna().tolist() == [False, True]
    assert read_table(b"cell\nSU1234\nSU1235\n")["cell"].tolist() == ["SU1234", "SU1235"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"site\theight\nA\t1,234\n", "decimal comma or a thousands separator"),
        (b"site,height\nA,1\nB,1,5\nC,2\n", "Row 3"),
    ],
    ids=range(2),
)
def test_other_tables_do_not_guess(data, cause):
    with pytest.raises(oc.InputError, match=cause):
        read_table(data)
