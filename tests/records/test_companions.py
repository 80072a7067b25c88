import pytest

from occupancy_core import InputError, build_visits, read_records
from occupancy_core.records.reader import belong_together
from occupancy_core.visits.summary import set_aside_rows
from tests.records.sheets import delimited, named, reasons, zipped

CHECKLIST = [
    "SAMPLING EVENT IDENTIFIER",
    "GROUP IDENTIFIER",
    "OBSERVATION DATE",
    "OBSERVER ID",
    "ALL SPECIES REPORTED",
    "LATITUDE",
    "LONGITUDE",
]
LISTS = {
    "S1": ["", "2020-05-01", "obs1", 1],
    "S2": ["G1", "2020-05-02", "obs1", 1],
    "S3": ["G1", "2020-05-02", "obs2", 1],
    "S4": ["", "2020-05-03", "obs2", 0],
    "S5": ["", "2020-05-04", "obs2", 1],
}
SAMPLING = delimited([CHECKLIST, *([key, *rest, 1.3, 103.8] for key, rest in LISTS.items())], "\t")
EBD = delimited(
    [
        ["SCIENTIFIC NAME", "CATEGORY", "OBSERVATION COUNT", *CHECKLIST],
        *(
            ["Alcedo atthis", "species", "X", key, *LISTS[key], 1.3, 103.8]
            for key in ("S1", "S3", "S4")
        ),
        ["Alcedo atthis", "species", "1", "S9", *LISTS["S1"], 1.3, 103.8],
    ],
    "\t",
)
DEPLOYMENTS = """deploymentID,latitude,longitude,deploymentStart,deploymentEnd
d1,-33.9,151.2,2020-06-01T09:00:00+10:00,2020-06-04T09:00:00+10:00
d2,,,2020-06-01T09:00:00+10:00,2020-06-04T09:00:00+10:00
"""
OBSERVATIONS = """deploymentID,eventStart,observationLevel,observationType,scientificName
d1,2020-06-01T20:00:00Z,event,animal,Vulpes vulpes
d1,2020-06-01T20:00:00Z,media,animal,Vulpes vulpes
d1,2020-06-03T01:00:00Z,event,human,Homo sapiens
d1,2020-07-01T01:00:00Z,event,animal,Vulpes vulpes
d7,2020-06-02T01:00:00Z,event,animal,Vulpes vulpes
"""


@pytest.mark.parametrize("way", ["folder", "paths", "uploads", "zip"])
def test_ebird_visits_are_complete_checklists_with_shared_copies_merged(way, tmp_path):
    (tmp_path / "ebd.txt").write_bytes(EBD)
    (tmp_path / "sampling.txt").write_bytes(SAMPLING)
    source = {
        "folder": tmp_path,
        "paths": [tmp_path / "sampling.txt", str(tmp_path / "ebd.txt")],
        "uploads": [named("b.txt", EBD), named("a.txt", SAMPLING)],
        "zip": zipped(ebd_txt=EBD, sampling_txt=SAMPLING, terms_txt="Terms of use\nBe kind."),
    }[way]
    records = read_records(source)
    assert reasons(records) == {
        4: "Checklist is not a complete list",
        5: "Checklist is not in the sampling file",
    }
    visits = build_visits(records)
    assert visits.for_species("Alcedo atthis")["y"].tolist() == [1, 1, 0]
    assert not visits.problems
    assert set_aside_rows(visits)["row"].tolist() == [4, 5, 5]


def test_either_ebird_file_alone_says_what_is_missing():
    [problem] = build_visits(read_records(EBD)).problems
    assert "sampling event data" in problem.message
    with pytest.raises(InputError, match="observations file"):
        read_records(SAMPLING)


def test_my_ebird_data():
    data = b"""\
Submission ID,Common Name,Scientific Name,Count,Latitude,Longitude,Date,Time,All Obs Reported,Notes
S1,Robin,Erithacus rubecula,X,51.5,-0.12,2020-05-01,07:30 PM,1
S1,gull sp.,Larinae sp.,2,51.5,-0.12,2020-05-01,07:30 PM,1
S2,Wren,Troglodytes troglodytes [troglodytes Group],1,51.5,-0.12,2020-05-02,08:00 AM,1,singing
S3,Robin,Erithacus rubecula,1,51.5,-0.12,2020-05-03,,0
S2,Feral Pigeon,Columba livia (Feral Pigeon),1,51.5,-0.12,2020-05-02,08:00 AM,1
"""
    records = read_records(data)
    assert records.origin.format == "My eBird Data"
    assert list(reasons(records)) == [3, 5]
    assert set(records.table["species"]) == {
        "Erithacus rubecula",
        "Troglodytes troglodytes",
        "Columba livia",
    }
    table = build_visits(records).for_species("Erithacus rubecula")
    assert table["y"].tolist() == [1, 0]
    assert table["effort_stated"].all()
    assert table["start"][0].hour == 19


def test_camera_days_are_visits_in_local_time():
    records = read_records(
        [named("observations.csv", OBSERVATIONS), named("deployments.csv", DEPLOYMENTS)]
    )
    assert list(reasons(records)) == [3, 4, 5, 6]
    assert records.effort_set_aside.to_dict("list") == {"row": [3], "reason": ["No place"]}
    assert build_visits(records).for_species("Vulpes vulpes")["y"].tolist() == [0, 1, 0, 0]
    with pytest.raises(InputError, match=r"deployments\.csv"):
        read_records(OBSERVATIONS.encode())


def test_two_halves_belong_together_but_two_versions_do_not():
    assert belong_together([named("a", EBD), named("b", SAMPLING)])
    assert not belong_together([named("a", EBD), named("b", EBD)])


def test_an_archive_without_headers_and_with_parent_events():
    def part(tag, kind, link, terms):
        fields = "".join(
            f'<field index="{i}" term="http://rs.tdwg.org/dwc/terms/{t}"/>'
            for i, t in enumerate(terms, 1)
        )
        constant = '<field default="Jo" term="http://rs.tdwg.org/dwc/terms/recordedBy"/>'
        return (
            f'<{tag} rowType="http://rs.tdwg.org/dwc/terms/{kind}"><files><location>{kind}.txt'
            f'</location></files><{link} index="0"/>{fields}{constant}</{tag}>'
        )

    core = part(
        "core", "Event", "id", ["parentEventID", "eventDate", "decimalLatitude", "decimalLongitude"]
    )
    extension = part("extension", "Occurrence", "coreid", ["scientificName", "occurrenceStatus"])
    archive = zipped(
        meta_xml=f'<archive xmlns="http://rs.tdwg.org/dwc/text/">{core}{extension}</archive>',
        Event_txt="pond\t\t\t51.508\t-0.12\nv1\tpond\t2020-05-01\t\t\nv2\tpond\t2020-05-09\t\t\n",
        Occurrence_txt="v1\tRana temporaria\t\nv2\tRana temporaria\tabsent\nv8\tBufo bufo\t\n",
    )
    records = read_records(archive)
    assert reasons(records) == {3: "No date"}
    table = build_visits(records).for_species("Rana temporaria")
    assert table[["site", "y", "recorder"]].values.tolist() == [
        ["TQ3080", 1, "Jo"],
        ["TQ3080", 0, "Jo"],
    ]
