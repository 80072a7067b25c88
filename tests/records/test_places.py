import numpy as np
import pyproj
import pytest
from hypothesis import given
from hypothesis import strategies as st

from occupancy_core import InputError, build_visits, read_records
from occupancy_core.records.grid import BRITISH, EUROPEAN, IRISH
from tests.records.sheets import reasons, sheet

LETTERS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"


def square(name, grid=BRITISH):
    return tuple(float(values[0]) for values in grid.parse_cells([name]))


def cells(data, cell_km=1, **options):
    return build_visits(read_records(data, **options), cell_km=cell_km).sites["site"].tolist()


def points(latitude, longitude, **columns):
    return sheet(gridref=None, latitude=latitude, longitude=longitude, **columns)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("SV00", (0, 0, 10_000)),
        ("TQ3080", (530_000, 180_000, 1000)),
        ("HP6116", (461_000, 1_216_000, 1000)),
        ("SU13E", (410_000, 138_000, 2000)),
        ("su 13 p", (414_000, 138_000, 2000)),
        ("NR93NW", (190_000, 635_000, 5000)),
        ("NR93SE", (195_000, 630_000, 5000)),
        ("tq 30123 80456", (530_123, 180_456, 1)),
        ("NA", (0, 900_000, 100_000)),
    ],
)
def test_british_references(name, expected):
    assert square(name) == expected


@pytest.mark.parametrize("name", ["J3372", "IJ3372", "j 33 72"])
def test_irish_references(name):
    assert square(name, IRISH) == (333_000, 372_000, 1000)


@pytest.mark.parametrize(
    "name",
    [
        "SU123",
        "ND1069/1070",
        "SU13O",
        "SI1234",
        "ZZ12",
        "SU 12 3456",
        "1234",
        "",
        "SU12é4",
        "SU1A34",
    ],
)
def test_unreadable_references(name):
    assert np.isnan(square(name)).all()


@given(st.integers(0, 699_999), st.integers(0, 1_299_999), st.integers(0, 5))
def test_references_follow_the_published_arithmetic(easting, northing, digits):
    east, north = easting // 100_000, northing // 100_000
    prefix = LETTERS[(3 - north // 5) * 5 + east // 5 + 2] + LETTERS[(4 - north % 5) * 5 + east % 5]
    name = prefix + f"{easting % 100_000:05}"[:digits] + f"{northing % 100_000:05}"[:digits]
    side = 10 ** (5 - digits)
    assert (
        square(name)
        == square(name.lower())
        == (easting // side * side, northing // side * side, side)
    )
    assert side < 10 or BRITISH.cell_names(easting, northing, side / 1000) == [name]


@given(
    st.sampled_from([BRITISH, IRISH, EUROPEAN]),
    st.integers(-500_000, 5_000_000),
    st.integers(-300_000, 1_400_000),
    st.sampled_from([0.1, 0.25, 1, 2, 3, 4, 5, 6, 10, 20, 100]),
)
def test_cell_names_parse_back(grid, easting, northing, cell_km):
    side = cell_km * 1000
    [name] = grid.cell_names(easting, northing, cell_km)
    assert square(name, grid) == (easting // side * side, northing // side * side, side)


@given(st.lists(st.text("SUNJWV0123 ab/é", max_size=14), max_size=8))
def test_references_do_not_affect_their_neighbours(names):
    together = np.array(BRITISH.parse_cells(names)).T
    np.testing.assert_array_equal(together, np.reshape([square(name) for name in names], (-1, 3)))


def test_many_distinct_references():
    east, north = np.divmod(np.arange(70_000) * 7, 1000)
    names = [f"SU{e:03}{n:03}" for e, n in zip(east, north, strict=True)]
    table = read_records(sheet(gridref=names)).table
    assert (table["easting"] == 400_050 + 100 * east).all()
    assert (table["northing"] == 100_050 + 100 * north).all()


def test_three_grids_in_one_file_keep_their_names_and_true_positions():
    records = read_records(sheet(gridref=["TQ3080", "J3372", "WV6548"]))
    sites = build_visits(records).sites
    assert sites["site"].tolist() == ["J3372", "WV6548", "TQ3080"]
    belfast_st_helier_london = [[-5.94, -2.10, -0.12], [54.58, 49.18, 51.51]]
    lonlat = records.grid.to_lonlat(sites["easting"], sites["northing"])
    np.testing.assert_allclose(lonlat, belfast_st_helier_london, atol=0.02)
    assert cells(points(list(lonlat[1]), list(lonlat[0]))) == sites["site"].tolist()


def test_an_irish_file_is_on_the_irish_grid():
    assert read_records(sheet(gridref=["J3372"])).table["easting"].tolist() == [333_500]
    assert cells(points([53.3455], [-6.2665])) == ["O1534"]
    assert cells(sheet(gridref=None, easting=[333_500], northing=372_500), crs="EPSG:29903") == [
        "J3372"
    ]


def test_coarser_cells_are_named_by_reference():
    data = sheet(gridref=["SU148389"])
    names = [cells(data, size)[0] for size in (0.1, 1, 2, 3, 5, 10)]
    assert names == ["SU148389", "SU1438", "SU13P", "SU1438 (3 km)", "SU13NW", "SU13"]


def test_a_reference_gives_the_precision_and_coordinates_fill_its_gaps():
    data = sheet(
        gridref=["TQ38", "", "SU123", "SU123"],
        latitude=[51.508, 51.508, 51.508, None],
        longitude=-0.12,
    )
    records = read_records(data)
    assert records.table["precision_m"].tolist() == [10_000, 0, 0]
    assert reasons(records) == {5: "Grid reference is unreadable"}


@pytest.mark.parametrize(
    "data",
    [
        points(["51,508"], ["-0,12"]),
        points(["51.508 N"], ["0.12W"]),
        points(["51°30'29\"N"], ["0º 7′ 12″ W"]),  # noqa: RUF001
        points([51.508], ["−0.12"]),
        points([51.508], [359.88]),
        points([-0.12], [51.508]),
        sheet(gridref=None, x=[-0.12], y=51.508),
        sheet(gridref=None, coordinates=["51.508N, 0.12W"]),
        sheet(gridref=None, coordinates=["51.508,-0.12"]),
        sheet(gridref=None, wkt=["POINT (-0.12 51.508)"]),
        sheet(gridref=None, easting=[530_500], northing=180_500),
        sheet(gridref=None, easting=["530,500"], northing="180 500"),
        sheet(gridref=None, easting=["530.500"], northing="180500,5"),
        sheet(gridref=None, location=["TQ305805"]),
        sheet(gridref=["NA"], latitude=51.508, longitude=-0.12),
    ],
)
def test_ways_to_write_one_place(data):
    assert cells(data) == ["TQ3080"]


def test_bad_coordinates_are_set_aside():
    latitude = [*np.linspace(59, 60, 30), 0, 17.5, 95, None]
    records = read_records(points(latitude, [*np.linspace(17, 18, 30), 0, 59.5, 17, 17]))
    assert reasons(records) == {
        32: "Coordinates are 0, 0",
        33: "Latitude and longitude look swapped",
        34: "Coordinates are out of range",
        35: "No place",
    }


def test_the_seychelles_are_not_scotland():
    records = read_records(points([-4.62], [55.45]))
    position = records.grid.to_lonlat(records.table["easting"], records.table["northing"])
    np.testing.assert_allclose(position, [[55.45], [-4.62]], atol=1e-6)


@pytest.mark.parametrize(
    ("latitude", "longitude"),
    [(-16.8, 179.995), (78.2, 15.6), (-89.5, 40), (1.3, 103.8), (37.8, -122.2), (62, 15)],
)
def test_cells_are_true_to_size_anywhere(latitude, longitude):
    earth = pyproj.Geod(ellps="WGS84")
    far_longitude, far_latitude, _ = earth.fwd(longitude, latitude, 90, 3000)
    records = read_records(points([latitude, far_latitude], [longitude, far_longitude]))
    east, north = records.table["easting"], records.table["northing"]
    assert np.hypot(east[1] - east[0], north[1] - north[0]) == pytest.approx(3000, rel=0.01)
    corners = records.grid.to_lonlat(
        east[0] + np.array([0, 1e3, 1e3, 0]), north[0] + np.array([0, 0, 1e3, 1e3])
    )
    assert earth.polygon_area_perimeter(*corners)[0] == pytest.approx(1e6, rel=1e-3)


def test_uncertain_and_obscured_points_are_coarse():
    data = points(
        37.8,
        -122.2,
        positional_accuracy=["5", "707.1", "2 km", "", "5"],
        geoprivacy=[*[""] * 4, "obscured"],
    )
    assert read_records(data).table["precision_m"].tolist() == [5, 1000, 2000, 0, 30_000]


def test_other_grids():
    swedish = sheet(gridref=None, easting=[674_032], northing=6_580_822)
    assert not read_records(swedish).grid.has_lonlat
    assert cells(swedish) == ["1kmE674N6580"]
    stockholm = read_records(swedish, crs="3006").grid.to_lonlat(674_032, 6_580_822)
    np.testing.assert_allclose(stockholm, [[18.06], [59.33]], atol=0.01)
    for crs, cause in (("nonsense", "EPSG code"), ("EPSG:2227", "true metres")):
        with pytest.raises(InputError, match=cause):
            read_records(swedish, crs=crs)
    with pytest.raises(InputError, match="kilometres"):
        read_records(sheet(gridref=None, easting=[444, 445], northing=245))


def test_named_sites():
    records = read_records(sheet(gridref=None, site=["Long Pond", "long  pond ", "Mill", ""]))
    assert not records.has_coordinates
    assert reasons(records) == {5: "No site name"}
    assert build_visits(records).sites["site"].tolist() == ["Long Pond", "Mill"]
    assert cells(sheet(site=["Mill", "Weir"]), named_sites=True) == ["Mill", "Weir"]
    assert cells(sheet(gridref=None, site=["S01", "S02", "A12", "S1001"])) == [
        "A12",
        "S01",
        "S02",
        "S1001",
    ]
    assert cells(sheet(gridref=None, site=["S1001", "S1002"])) == ["S1001", "S1002"]
    assert cells(sheet(gridref=None, square=["North field", "Marsh"])) == ["Marsh", "North field"]
