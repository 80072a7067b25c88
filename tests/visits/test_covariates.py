import pytest

from occupancy_core import InputError, build_visits, read_records
from occupancy_core.records import read_table
from tests.records.sheets import sheet

RECORDS = sheet(gridref=["SU1234", "SU1334", "SU5678"], site=["Mill", "Weir", "Heath"])


def joined(covariates, cell_km=1, **options):
    records = read_records(RECORDS, **options).with_covariates(read_table(covariates.encode()))
    visits = build_visits(records, cell_km=cell_km)
    table = visits.for_species("Aeshna cyanea")
    return table.dropna(subset="height").set_index("site")["height"].to_dict(), visits.covariates


def test_by_cell_with_mismatches_counted():
    heights, join = joined("height,square\n10,su 12 34\n20,SU1334\n30,TQ3080\n40,nowhere\n")
    assert heights == {"SU1234": 10, "SU1334": 20}
    assert (join.sites_matched, join.sites_unmatched, join.rows_unmatched) == (2, 1, 2)
    assert "2 of 3 sites" in join.problems[0].message


def test_by_site_name():
    assert joined("name,height\nmill ,10\nHeath,30\n")[0] == {"SU1234": 10, "SU5678": 30}
    assert joined("name,height\nMILL,10\n", named_sites=True)[0] == {"Mill": 10}


def test_a_larger_square_describes_the_cells_inside_it():
    assert joined("hectad,height\nSU13,10\n")[0] == {"SU1234": 10, "SU1334": 10}


def test_a_covariate_that_varies_within_a_site_is_named_with_it():
    heights, join = joined("cell,height,soil\nSU1234,10,clay\nSU1334,20,clay\nSU5678,30,sand\n", 2)
    assert heights == {"SU57U": 30}
    [problem] = join.problems
    assert "'height' varies within site SU13H" in problem.message
    assert join.values["soil"].tolist() == ["clay", "sand"]


def test_a_covariate_cannot_replace_a_column_of_the_visits():
    assert list(joined("cell,height,y\nSU1234,10,99\n")[1].values) == ["height", "site_y"]


def test_a_table_that_names_no_site_is_refused():
    with pytest.raises(InputError, match="such as SU1234"):
        joined("cell,height\nTQ3080,10\n")
