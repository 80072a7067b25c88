import pytest

from occupancy_core import InputError, read_records
from tests.records.sheets import reasons, sheet

LATIN = ["Aeshna cyanea", "Lestes sponsa", "Ischnura elegans"]


def name_among(others, text, **columns):
    records = read_records(sheet(species=[text, *others], **columns))
    return None if 2 in reasons(records) else records.table["species"][0]


@pytest.mark.parametrize(
    ("text", "species"),
    [
        ("  aeshna   CYANEA ", "Aeshna cyanea"),
        ("Aeshna_cyanea", "Aeshna cyanea"),
        ("Aeshna cyanea (Müller, 1764)", "Aeshna cyanea"),
        ("Aglais io (Linnaeus, 1758)", "Aglais io"),
        ("Motacilla alba yarrellii", "Motacilla alba"),
        ("Motacilla alba subsp. alba/yarrellii", "Motacilla alba"),
        ("Colias croceus f. helice", "Colias croceus"),
        ("Polygonia c-album", "Polygonia c-album"),
        ("Orius (Heterorius) vicinus", "Orius vicinus"),
        ("Rubus fruticosus agg.", "Rubus fruticosus agg."),
        (
            "Drosera rotundifolia x anglica = D. x obovata",
            "Drosera rotundifolia x anglica = D. x obovata",
        ),
        ("Great spotted woodpecker", "Great spotted woodpecker"),
        ("Target species", "Target species"),
        *[(vague, None) for vague in ("Aeshna", "Aeshna sp.", "Aeshna spec.", "Aeshna cf. juncea")],
        *[(vague, None) for vague in ("Rubus L.", "Calopteryx Leach, 1815", "Pieris rapae/napi")],
        *[
            (vague, None)
            for vague in ("Erpobdella de Blainville, 1818", "Aeshna juncea?", "Unknown")
        ],
    ],
)
def test_scientific_names(text, species):
    assert name_among(LATIN, text) == species


@pytest.mark.parametrize(
    ("text", "species"),
    [
        ("Robin", "Robin"),
        ("Klein geaderd witje", "Klein geaderd witje"),
        ("bruin Zandoogje", "Bruin zandoogje"),
        ("Witje spec.", None),
        ("Small/Essex Skipper", None),
    ],
)
def test_common_names(text, species):
    assert (
        name_among(["Bruin zandoogje", "Bruin zandoogje", "Atalanta", "Common Blue"], text)
        == species
    )


def test_the_full_name_stands_in_for_a_blank_species():
    data = sheet(
        species=["Aeshna cyanea", "", ""],
        scientificName=["x", "Lestes sponsa Hansemann", "Lestes Leach"],
        taxonRank=["SPECIES", "SPECIES", "GENUS"],
    )
    records = read_records(data)
    assert records.table["species"].tolist() == ["Aeshna cyanea", "Lestes sponsa"]
    assert reasons(records) == {4: "Not identified to species"}


def test_genus_and_epithet_in_two_columns():
    assert name_among(["cyanea"], "grandis", genus="Aeshna") == "Aeshna grandis"


def test_groups_follow_what_people_list_together():
    lineages = {
        "kingdom": ["Animalia", "Animalia", "Animalia", "Plantae", "Plantae"],
        "class": ["Insecta", "Insecta", "Aves", "Liliopsida", "Magnoliopsida"],
        "order": ["Odonata", "Coleoptera", "Passeriformes", "Poales", "Rosales"],
    }
    table = read_records(sheet(species=list("ABCDE"), **lineages)).table
    assert table["group"].tolist() == ["Odonata", "Coleoptera", "Aves", "Plantae", "Plantae"]


def test_a_species_has_one_group():
    groups = [*["Amphibia"] * 10, "Reptilia", "", "Reptilia"]
    table = read_records(sheet(species=[*["Newt"] * 12, "Adder"], taxon_group=groups)).table
    assert table["group"].tolist() == [*["Amphibia"] * 12, "Reptilia"]


def test_teams_are_not_taxon_groups():
    assert not read_records(sheet(species=list("AABB"), group=["North", "South"] * 2)).has_groups


def test_home_made_headers():
    header = "Date entered,Date of walk,Species seen,Number of observers,Observer initials,Status,"
    row = "2021-01-01,2020-06-01,Robin,2,AB,Accepted,SU1234"
    assert read_records(f"{header}6-fig grid ref\n{row}\n".encode()).origin.columns == {
        "date": "Date of walk",
        "species": "Species seen",
        "recorder": "Observer initials",
        "verification": "Status",
        "gridref": "6-fig grid ref",
    }


@pytest.mark.parametrize(
    ("columns", "present"),
    [
        (
            {"occurrenceStatus": ["present", "", "ABSENT", "notDetected", "detected"]},
            [1, 1, 0, 0, 1],
        ),
        ({"zero_abundance": ["false", "true"]}, [1, 0]),
        ({"count": ["3", "", "X", "0", "6-20"]}, [1, 1, 1, 0, 1]),
        ({"quantity": ["0", "-7", "2"]}, [1, 0, 1]),
        ({"species": None, "Taxon": "Aeshna cyanea", "Quantity": ["0", "1"]}, [1, 1]),
        ({"occurrenceStatus": ["present"], "individualCount": "0"}, [1]),
    ],
)
def test_absences(columns, present):
    assert read_records(sheet(**columns)).table["present"].tolist() == present


def test_rejected_and_captive_rows_are_set_aside_and_unconfirmed_ones_marked():
    status = ["Accepted - correct", "Unconfirmed", "Rejected", "Not accepted", "Accepted"]
    records = read_records(sheet(verification=status, captive=[*["false"] * 4, "true"]))
    assert records.table["confirmed"].tolist() == [True, False]
    assert list(reasons(records)) == [4, 5, 6]


def test_recorders():
    data = sheet(
        recorder=["Smith, Jo", "smith,  jo", "Smith, Jo", "Withheld", "", "anon.", "Anon 12"]
    )
    recorders = read_records(data).table["recorder"]
    assert recorders.dropna().tolist() == [*["Smith, Jo"] * 3, "Anon 12"]


def test_columns_are_guessed_from_values_and_can_be_corrected():
    data = b"What,On,At,Initials\nAeshna cyanea,25/06/2020,SU1234,AB\n"
    assert read_records(data).origin.columns == {"species": "What", "date": "On", "gridref": "At"}
    assert read_records(data, columns={"recorder": "initials"}).table["recorder"].tolist() == ["AB"]
    assert not read_records(sheet(recorder=["AB"]), columns={"recorder": None}).has_recorders
    with pytest.raises(InputError, match="Did you mean 'Initials'"):
        read_records(data, columns={"recorder": "Initial"})
    with pytest.raises(InputError, match="no column role 'person'"):
        read_records(data, columns={"person": "Initials"})


@pytest.mark.parametrize(
    ("columns", "kept"),
    [
        ({"eventID": ["a", "a", "b"]}, True),
        ({"eventID": ["a", "b", "c"]}, False),
        ({"eventID": "a", "date": ["2020-06-01", "2020-06-02"]}, False),
        ({"eventID": "a", "gridref": ["SU1234", "SU5678"]}, False),
    ],
)
def test_only_true_list_ids_are_kept(columns, kept):
    assert read_records(sheet(**columns)).has_list_ids == kept
