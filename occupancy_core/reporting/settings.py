"""The settings file: every choice behind a report, and the digests of what it was made from.

Stored files must open in every later release. A new field needs a default that keeps the old
behaviour; any other change needs a new `VERSION` and a conversion in `read_settings`.
"""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from occupancy_core.analysis.maps.area import Area
from occupancy_core.analysis.plans.goals import Goals
from occupancy_core.records import Filters, Reading, Records, read_records, read_table, to_csv
from occupancy_core.records.files import sources
from occupancy_core.records.grid import cell_side_m
from occupancy_core.results import InputError, Problem

FORMAT, VERSION = "occupancy-lab-settings", 1
MOST_BYTES = 2**20
# Sums differ a little between processors; this is a fiftieth of the last digit that is shown.
_SAME_SHARE = 2e-4


@dataclass(frozen=True)
class Fingerprint:
    name: str
    sha256: str

    def __str__(self) -> str:
        return f"{self.name} (SHA-256 {self.sha256[:12]})"


@with_config(ConfigDict(extra="forbid", allow_inf_nan=False))
@dataclass(frozen=True, kw_only=True)
class Settings:
    """`results` holds the report's main figures, so that a later run can be checked against it."""

    input: Fingerprint
    species: str
    year: int
    cell_km: float
    period: tuple[int, int] | None = None
    coarsen_km: float | None = None
    reading: Reading = field(default_factory=Reading)
    filters: Filters = field(default_factory=Filters)
    goals: Goals = field(default_factory=Goals)
    covariates: Fingerprint | None = None
    area: Fingerprint | None = None
    release: str = ""
    results: dict[str, float | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        cell_side_m(self.cell_km)
        check_coarsening(self.coarsen_km)

    def to_json(self) -> bytes:
        document = {"format": FORMAT, "version": VERSION} | asdict(self)
        return (json.dumps(document, indent=2, ensure_ascii=False) + "\n").encode()

    def read_records(self, source: Any, covariates: Any = None) -> Records:
        """Read and filter the records as they were then."""
        records = read_records(source, self.reading).filtered(self.filters)
        return records if covariates is None else records.with_covariates(read_table(covariates))

    def differences(self, records: Records, area: Area | None = None) -> list[Problem]:
        """How the files in hand differ from those that the settings were saved with."""
        problems = []
        for key, now in fingerprints(records, area).items():
            then, what = getattr(self, key), "records" if key == "input" else key
            if (then and then.sha256) == (now and now.sha256):
                continue
            if now is None:
                message = f"The settings were saved with the {what} in {then}. Add that file."
            elif then is None:
                message = f"The settings were saved without the {what} in {now}."
            else:
                message = f"The settings were saved with the {what} in {then}, not {now}."
            problems.append(Problem(f"different_{key}", message))
        return problems

    def changed_results(self, results: Mapping[str, float | None]) -> list[str]:
        """The names of the saved figures that `results` does not reproduce."""

        def same(then: float | None, now: float | None) -> bool:
            if then is None or now is None:
                return then is now
            return math.isclose(then, now, abs_tol=_SAME_SHARE)

        return [name for name, then in self.results.items() if not same(then, results.get(name))]


def check_coarsening(coarsen_km: float | None) -> None:
    if coarsen_km is not None and not 1 <= coarsen_km <= 1000:
        raise InputError(f"Locations can be coarsened to 1 to 1,000 km, not {coarsen_km:g}.")


def fingerprints(records: Records, area: Area | None) -> dict[str, Any]:
    """Simulated records are known by the CSV that they would be saved as; covariates likewise."""
    table = records.covariates
    return {
        "input": Fingerprint(records.name, records.origin.digest or _sha256(records.to_csv())),
        "covariates": None if table is None else Fingerprint("a table", _sha256(to_csv(table))),
        "area": area and Fingerprint(area.name, area.digest),
    }


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def read_settings(source: Any) -> Settings:
    """Read a settings file from a path, bytes or an open file."""
    if isinstance(source, Settings):
        return source
    name, data = sources.load(source)[0]
    not_settings = f"{name} is not a settings file. Give the .json file saved beside a report."
    if len(data) > MOST_BYTES:
        raise InputError(not_settings)
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        damaged = f"{name} is damaged ({error}). Mend it, or save it again as UTF-8."
        raise InputError(damaged if FORMAT.encode() in data else not_settings) from None
    if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
        raise InputError(not_settings)
    version = document.pop("version", None)
    if type(version) is not int or version < 1:
        raise InputError(f"{name} is damaged: its version must be a whole number such as 1.")
    if version > VERSION:
        raise InputError(
            f"{name} is a version {version} settings file, from a newer release. This release "
            f"reads up to version {VERSION}. Upgrade Occupancy Lab."
        )
    try:
        return TypeAdapter(Settings).validate_python(document)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "a setting"
        cause = first.get("ctx", {}).get("error") or f"{first['msg']}."
        if first["type"] == "unexpected_keyword_argument":
            cause = "There is no such setting in this release."
        raise InputError(f"In {name}, {where} is wrong: {cause}") from None
