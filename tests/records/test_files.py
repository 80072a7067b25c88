import csv
import datetime
import gzip
import hashlib
import io
import tarfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from occupancy_core import InputError, read_records
from occupancy_core.records.files import limits, parser, sources
from tests.records.sheets import HEADER, ROWS, contents, delimited, named, reasons, workbook, zipped

TABLE = [HEADER, *ROWS]
CLEAN = delimited(TABLE)


def tarred(data):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        member = tarfile.TarInfo("download/records.txt")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


SAME = {
    "semicolons": delimited(TABLE, ";"),
    "tabs": delimited(TABLE, "\t"),
    "bars": delimited(TABLE, "|"),
    "all quoted": delimited(TABLE, quoting=csv.QUOTE_ALL),
    "windows": delimited(TABLE, line_end="\r\n", encoding="cp1252"),
    "old mac lines": delimited(TABLE, line_end="\r"),
    "doubled returns": delimited(TABLE, line_end="\r\r\n"),
    "byte-order mark": delimited(TABLE, encoding="utf-8-sig"),
    "utf-16": delimited(TABLE, "\t", "\r\n", "utf-16"),
    "no last line end": CLEAN.rstrip(),
    "header case": delimited([[f" {name.upper()} " for name in HEADER], *ROWS]),
    "wrapped header": delimited([["Species", "Date", "Grid\nref", "Recorder", "Comment"], *ROWS]),
    "title": delimited([["County dragonflies"], ["Date", "1 May 2021"], [], *TABLE]),
    "separator hint": b"sep=;\n" + delimited(TABLE, ";"),
    "empty rows": delimited([HEADER, [], *ROWS[:2], [""] * 5, [" "], *ROWS[2:], [], [""] * 9]),
    "empty margins": delimited([["", *row, "", ""] for row in TABLE]),
    "rows end in a separator": delimited([HEADER, *([*row, ""] for row in ROWS)]),
    "header ends in a separator": delimited([[*HEADER, ""], *ROWS]),
    "short rows": delimited([row if row[-1] else row[:-1] for row in TABLE]),
    "row names from R": delimited(
        [HEADER, *([str(i), *row] for i, row in enumerate(ROWS))], "\t", quoting=csv.QUOTE_ALL
    ),
    "padded cells": delimited([[f"\xa0{cell} " for cell in row] for row in TABLE]),
    "space before quotes": "\n".join(", ".join(f'"{c}"' for c in row) for row in TABLE).encode(),
    "gzip": gzip.compress(CLEAN),
    "tar": tarred(CLEAN),
    "zip with extras": zipped(citation_csv="Name,Count\nA,1\n", records_csv=CLEAN, readme_txt=""),
    "excel": workbook(Notes=[["About"], ["Ask the recorder"]], Records=[["Title"], [], *TABLE]),
    "excel dates": workbook(
        Records=[HEADER, *([r[0], datetime.date.fromisoformat(r[1]), *r[2:]] for r in ROWS)]
    ),
    "excel in a zip": zipped(records_xlsx=workbook(Records=TABLE)),
    "a sheet for each month": workbook(June=TABLE[:4], July=[HEADER, *ROWS[3:]], August=[HEADER]),
    "two files": [
        named("a.csv", delimited(TABLE[:3])),
        named("b.csv", delimited([HEADER, *ROWS[2:]])),
    ],
    "data frame": pd.DataFrame(ROWS, columns=HEADER),
    "open text": io.StringIO(CLEAN.decode()),
}


def test_the_clean_file():
    records = read_records(CLEAN)
    assert records.table["species"].tolist() == [row[0] for row in ROWS]
    assert records.table["recorder"].tolist() == [row[3] for row in ROWS]
    assert records.table["row"].tolist() == [2, 3, 4, 5, 6]
    assert records.digest == hashlib.sha256(CLEAN).hexdigest()


@pytest.mark.parametrize("variant", SAME)
def test_another_way_of_saving_changes_nothing(variant):
    records = read_records(SAME[variant])
    assert contents(records) == contents(read_records(CLEAN))
    assert records.set_aside.empty


@pytest.mark.parametrize(
    "variant", ["semicolons", "windows", "utf-16", "gzip", "excel", "empty rows"]
)
def test_large_files_are_mapped_not_copied(variant, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "_MAP_FROM_BYTES", 1)
    (tmp_path / "records").write_bytes(SAME[variant])
    assert contents(read_records(tmp_path / "records")) == contents(read_records(CLEAN))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_the_file_is_read(encoding):
    plain = [[*ROWS[0][:3], "Smith", "x" * 100]] * 5000
    records = read_records(delimited([HEADER, *plain, ROWS[0]], encoding=encoding))
    assert records.table["recorder"].iloc[-1] == "Öberg, Åsa"


def test_row_numbers_are_those_a_spreadsheet_shows():
    rows = [
        ["Title"],
        HEADER,
        [*ROWS[0][:4], 'one,\ntwo "2"\n\nthree'],
        [],
        ["Aeshna sp.", *ROWS[1][1:]],
        ROWS[2],
    ]
    records = read_records(delimited(rows))
    assert records.table["row"].tolist() == [3, 6]
    assert reasons(records) == {5: "Not identified to species"}


@pytest.mark.parametrize("separator", ["\t", ","])
@given(
    comments=st.lists(
        st.sampled_from(['"big', '5"', '"a" b', 'a "b', '"', "", '"x"', '5" or "6']),
        min_size=1,
        max_size=8,
    )
)
def test_stray_quotes_swallow_no_rows(separator, comments):
    lines = [["Species", "Comment", "Date", "Grid ref"]]
    lines += [
        ["Aeshna cyanea", text, "2020-06-01", f"SU{1000 + i}"] for i, text in enumerate(comments)
    ]
    records = read_records("\n".join(map(separator.join, lines)).encode())
    assert records.table["row"].tolist() == list(range(2, len(comments) + 2))
    assert records.table["northing"].tolist() == [100_500 + 1000 * i for i in range(len(comments))]


@given(
    position=st.sampled_from([0, 2, 5]),
    comments=st.lists(st.text('a ,";\n', max_size=12), min_size=5, max_size=5),
)
def test_properly_quoted_comments_change_nothing(position, comments):
    rows = [
        [*row[:position], text, *row[position:]]
        for row, text in zip(TABLE, ["Notes", *comments], strict=True)
    ]
    records = read_records(delimited(rows))
    assert contents(records) == contents(read_records(CLEAN))
    assert records.table["row"].tolist() == [2, 3, 4, 5, 6]


@pytest.mark.parametrize("block_bytes", [1, 40, 150])
def test_blocks_join_up(block_bytes, monkeypatch):
    rows = [HEADER, *([*row[:4], "one,\ntwo\nthree" * (i % 2)] for i, row in enumerate(ROWS * 3))]
    data = delimited([*rows[:5], [], ROWS[0][:4], *rows[5:]])
    whole = read_records(data)
    monkeypatch.setattr(parser, "_BLOCK_BYTES", block_bytes)
    assert len(whole.table) == 16
    assert read_records(data).table.equals(whole.table)


def test_a_row_with_too_many_values_is_set_aside_not_shifted():
    records = read_records(CLEAN + b"Aeshna cyanea,2020-06-01,SU1234,Smith, John,note\n")
    assert reasons(records) == {7: "More values than columns (a stray separator?)"}


def test_without_a_header_the_first_row_is_a_record():
    records = read_records(delimited(ROWS), columns={"recorder": "Column 4"})
    assert contents(records) == contents(read_records(CLEAN))


def test_merged_cells_belong_to_every_row_they_cover():
    import openpyxl

    book, saved = openpyxl.load_workbook(io.BytesIO(workbook(Records=TABLE))), io.BytesIO()
    for cells in ("B2:B3", "C2:C4"):
        book.active.merge_cells(cells)
    book.save(saved)
    assert contents(read_records(saved.getvalue())) == contents(read_records(CLEAN))


def test_one_sheet_can_be_named():
    assert len(read_records(SAME["a sheet for each month"], sheet="july").table) == 2
    with pytest.raises(InputError, match="June, July"):
        read_records(SAME["a sheet for each month"], sheet="May")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\n\n,,\n", "is empty"),
        (delimited([HEADER]), "header but no rows"),
        (delimited([HEADER, [], [""] * 5]), "header but no rows"),
        (b"%PDF-1.7 text", "not text"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not text"),
        (gzip.compress(CLEAN)[:-20], "damaged"),
        (zipped(records_csv=CLEAN)[:-30], "damaged"),
        (zipped(photo_jpg="x"), "holds no CSV"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "not a spreadsheet"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(CLEAN)))), "within an archive"),
        (b"Species,Date\nAeshna cyanea,2020-06-01\n", "holds the place"),
        (b"<html><body>Please log in</body></html>\n", "holds the species"),
        (",".join(["Species", "Date", *map(str, range(5000))]).encode(), "limit of 1,000 columns"),
        ("no/such/file.csv", "Cannot open"),
        ([], "no table"),
        (7, "Give a path"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_records(data)


@pytest.mark.parametrize(
    ("limit", "value", "data", "cause"),
    [
        ("MAX_FILE_BYTES", 100, CLEAN, "past the limit"),
        ("MAX_UNPACKED_BYTES", 100, SAME["gzip"], "unpacks to more"),
        ("MAX_UNPACKED_BYTES", 100, SAME["zip with extras"], "unpacks to more"),
        ("MAX_UNPACKED_BYTES", 100, SAME["excel"], "unpacks to more"),
        ("MAX_ROWS", 4, CLEAN, "limit of 4 rows"),
        ("MAX_FILES", 2, SAME["zip with extras"], "limit of 2 files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(limit, value, data, cause, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=cause):
        read_records(data)


def test_a_far_flung_cell_is_refused_before_the_sheet_is_loaded():
    import openpyxl

    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["ZZ1000000"] = "Species", "stray"
    book.save(saved)
    with pytest.raises(InputError, match="cells"):
        read_records(saved.getvalue())


@given(st.lists(st.tuples(st.integers(0, len(CLEAN) - 1), st.binary(max_size=3)), max_size=6))
def test_damage_gives_records_or_a_refusal(edits):
    data = bytearray(CLEAN)
    for position, replacement in edits:
        data[position : position + 1] = replacement
    try:
        records = read_records(bytes(data))
    except InputError as error:
        assert str(error)
    else:
        assert records.rows_in_file >= len(ROWS) - len(edits)
