"""Deciding which column plays which role."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa

from occupancy_core.records.exports import (
    EXPORTS,
    LOOSE_NAMES,
    NOT_THE_THING_ITSELF,
    PLAIN_SHEET,
    ROLES,
    STATUS_WORDS,
    TAXONOMY,
    Export,
    simplified,
)
from occupancy_core.records.fields.date_text import looks_like_date
from occupancy_core.records.fields.species import looks_scientific
from occupancy_core.records.gridrefs import parse_references
from occupancy_core.results import InputError

Samples = Mapping[str, Sequence[str]]

_KNOWN = {name for role in ROLES.values() for name in role.names.split()}
_NEEDS = {
    "the species": [{"species"}],
    "the date": [{"date"}, {"year"}],
    "the place (a grid reference, coordinates or a site name)": [
        *[{"gridref"}, {"square"}, {"position"}, {"site"}],
        *[{"latitude", "longitude"}, {"easting", "northing"}],
    ],
}


class ColumnsError(InputError):
    """The columns could not be matched up. It carries what a form needs to ask about them."""

    def __init__(self, cause: str, columns: dict[str, str], samples: Samples) -> None:
        super().__init__(cause, columns, samples)
        self.cause, self.columns, self.samples = cause, columns, samples

    def __str__(self) -> str:
        return (
            f'{self.cause} Say which column holds what: columns={{"date": "When"}} in Python, '
            "--column date=When on the command line."
        )


def known_headers(row: Sequence[str]) -> int:
    return len(_KNOWN.intersection(map(simplified, row)))


def has_headers(headers: Iterable[str], signature: str) -> bool:
    return set(signature.split()) <= set(map(simplified, headers))


def find_header(headers: Iterable[str], names: str) -> str | None:
    """The header that has the earliest of these simplified names."""
    plainest_last = sorted(headers, key=lambda header: "(" in header)[::-1]
    by_name = {simplified(header): header for header in plainest_last}
    return next((by_name[name] for name in names.split() if name in by_name), None)


def recognise(headers: Sequence[str]) -> Export:
    return next(export for export in EXPORTS if has_headers(headers, export.signature))


def guess_columns(samples: Samples, export: Export) -> dict[str, str]:
    """Roles to headers: by name, and then by the look of the values."""
    columns: dict[str, str] = {}
    for role, spec in ROLES.items():
        free = [header for header in samples if header not in columns.values()]
        names = export.names.get(role, spec.names)
        filled = [header for header in free if samples[header]]
        # An empty column of a trusted name gives way to one with values, where those are vital.
        preferred = find_header(filled, names) if role in ("species", "date", "recorder") else None
        if header := preferred or find_header(free, names):
            columns[role] = header

    if export is PLAIN_SHEET:
        _add_loose_matches(columns, samples)
    has_place = any(roles <= columns.keys() for roles in ({"gridref"}, {"latitude"}, {"easting"}))
    by_values: dict[str, tuple[bool, Callable[[Sequence[str]], bool]]] = {
        "date": ("date" not in columns and "day" not in columns, _look_like_dates),
        "gridref": (not has_place and "square" not in columns, _look_like_references),
        "species": ("species" not in columns, looks_scientific),
    }
    for role, (wanted, test) in by_values.items():
        vague = {columns.get(other) for other in ("site", "day", "time")}
        free = [header for header in samples if header in vague or header not in columns.values()]
        matches = [
            header for header in free if wanted and samples[header] and test(samples[header])
        ]
        if len(matches) == 1:
            columns = {r: h for r, h in columns.items() if h != matches[0]} | {role: matches[0]}
    if "date" not in columns and "day" in columns and _look_like_dates(samples[columns["day"]]):
        columns["date"] = columns.pop("day")
    for role in ("gridref", "square"):
        values = pa.array(samples.get(columns.get(role, ""), ()), pa.string())
        if (
            len(values)
            and "site" not in columns
            and not (parse_references(values)[2] < 100_000).any()
        ):
            columns["site"] = columns.pop(role)
    return _without_unused(columns, samples)


def _add_loose_matches(columns: dict[str, str], samples: Samples) -> None:
    """Home-made headers, such as "Name of observer", and columns that their values give away."""
    for header, values in samples.items():
        name = simplified(header)
        if header in columns.values() or not values or re.search(NOT_THE_THING_ITSELF, name):
            continue
        roles = [role for role, words in LOOSE_NAMES.items() if re.search(words, name)]
        if "date" in roles and not _look_like_dates(values):
            roles.remove("date")
        if name.endswith("status"):
            words = {value.lower() for value in values}
            roles = [role for role, telling in STATUS_WORDS.items() if words & telling]
        if roles:
            columns.setdefault(roles[0], header)


def _without_unused(columns: dict[str, str], samples: Samples) -> dict[str, str]:
    unused: set[str] = set()
    if simplified(columns.get("group", "")) == "group" and _are_numbers(samples[columns["group"]]):
        unused.add("group")
    elif "group" in columns:
        unused.update(TAXONOMY)
    if not columns.keys() & {"kingdom", "phylum", "class"}:
        order = samples.get(columns.get("order", ""), ())
        unused.update(["family"] if order and not _are_numbers(order) else TAXONOMY)
    names = samples.get(columns.get("species", ""), ())
    if not names or any(" " in name or not name.islower() for name in names):
        unused.add("genus")
    for pair in ({"latitude", "longitude"}, {"easting", "northing"}):
        if not pair <= columns.keys():
            unused.update(pair)
    if columns.keys() & {"status", "absent"}:
        unused.add("count")
    return {role: header for role, header in columns.items() if role not in unused}


def correct_columns(
    columns: dict[str, str], corrections: Iterable[tuple[str, str | None]], samples: Samples
) -> dict[str, str]:
    corrected = dict(columns)
    chosen = dict(corrections)
    by_folded = {header.casefold(): header for header in samples}
    for role, header in chosen.items():
        if role not in ROLES:
            raise InputError(f"There is no column role '{role}'. Choose from: {', '.join(ROLES)}.")
        if header is None:
            corrected.pop(role, None)
        elif header in samples or header.strip().casefold() in by_folded:
            header = header if header in samples else by_folded[header.strip().casefold()]
            corrected = {r: h for r, h in corrected.items() if h != header or r in chosen}
            corrected[role] = header
        else:
            near = difflib.get_close_matches(header, list(samples), n=1)
            advice = f"Did you mean '{near[0]}'?" if near else f"It has: {_listed(samples)}."
            raise ColumnsError(f"The file has no column '{header}'. {advice}", columns, samples)
    # Coordinates that the user chose outrank those that were only guessed.
    ways = [{"gridref"}, {"easting", "northing"}, {"latitude", "longitude"}, {"position"}]
    picked = {role for role, header in chosen.items() if header is not None}
    if any(way & picked and way <= corrected.keys() for way in ways):
        outranked = {role for way in ways if not way & picked for role in way}
        corrected = {role: header for role, header in corrected.items() if role not in outranked}
    return corrected


def missing_from(columns: Iterable[str]) -> list[str]:
    roles = set(columns)
    return [need for need, ways in _NEEDS.items() if not any(way <= roles for way in ways)]


def require_columns(name: str, columns: dict[str, str], samples: Samples) -> None:
    if missing := missing_from(columns):
        raise ColumnsError(
            f"{name} has no column that clearly holds {' or '.join(missing)}. Its columns are: "
            f"{_listed(samples)}. It needs a header row and one row per record.",
            columns,
            samples,
        )


def _listed(headers: Iterable[str]) -> str:
    names = [header[:40] for header in headers]
    return ", ".join(names[:25]) + (f" and {len(names) - 25} more" if len(names) > 25 else "")


def _are_numbers(values: Sequence[str]) -> bool:
    return all(value.isdecimal() for value in values)


def _look_like_dates(values: Sequence[str]) -> bool:
    return sum(map(looks_like_date, values)) > 0.8 * len(values)


def _look_like_references(values: Sequence[str]) -> bool:
    # Codes such as A12 and SP01 could be squares too, so ask for more digits than that.
    sides = parse_references(pa.array(values, pa.string()))[2]
    coded = all(value.strip()[1:].isdecimal() and value.strip()[1] == "0" for value in values)
    return bool(np.mean(sides < 10_000) > 0.6) and not coded
