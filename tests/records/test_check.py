import pandas as pd
import pytest
from typer.testing import CliRunner

from occupancy_core import InputError
from occupancy_core.cli import commands
from tests.records.sheets import HEADER, ROWS, delimited, workbook


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    extra = [["Aeshna sp.", *ROWS[0][1:]], [*ROWS[0][:2], "SU13", *ROWS[0][3:]]]
    (tmp_path / "records.csv").write_bytes(delimited([HEADER, *ROWS, *extra]))
    (tmp_path / "book.xlsx").write_bytes(workbook(June=[HEADER, *ROWS], July=[HEADER, *extra]))
    return lambda line: (
        CliRunner().invoke(commands, ["check", *line.split()], catch_exceptions=False).output
    )


def test_the_summary_accounts_for_every_row(check):
    output = check("records.csv")
    for line in (
        "Rows in the file: 7\nUsed: 5\nSet aside: 2",
        "1  Not identified to species",
        "1  Place is coarser than a 1 km cell",
        "Grid reference: Grid ref (SU1234 | SU1335 | SU13)",
        "Visits: 4 to 2 cells of 1 km",
    ):
        assert line in output


def test_reading_and_filter_options(check):
    output = check("records.csv --months 11-6 --column recorder= --cell-km 10")
    assert "2  Left out by the months filter" in output
    assert "No recorders are named" in output
    with pytest.raises(InputError, match="years filter leaves no records"):
        check("records.csv --years 1990-1995")
    with pytest.raises(InputError, match="ROLE=HEADER"):
        check("records.csv --column When")


def test_downloads(check):
    check("book.xlsx --set-aside lost.csv")
    assert pd.read_csv("lost.csv")[["file", "row"]].values.tolist() == [["July", 2], ["July", 3]]
    CliRunner().invoke(
        commands,
        ["check", "records.csv", "--species", "aeshna cyanea", "--histories", "wide.csv", "--wide"],
    )
    assert pd.read_csv("wide.csv")[["site", "y.1", "y.2"]].values.tolist() == [
        ["SU1234", 1, 1],
        ["SU1335", 0, 0],
    ]
