"""How a file is to be read and narrowed down, as values that a settings file can hold."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from occupancy_core.results import InputError


@dataclass(frozen=True)
class _Options:
    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        """Rebuild from `to_dict`, also after a round trip through JSON."""
        known = [field.name for field in fields(cls)]
        if unknown := [name for name in values if name not in known]:
            raise InputError(f"There is no option '{unknown[0]}'. Choose from: {', '.join(known)}.")
        try:
            return TypeAdapter(cls).validate_python(dict(values))
        except ValidationError as error:
            first = error.errors()[0]
            if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
                raise cause from None
            raise InputError(f"The option '{first['loc'][0]}' is wrong: {first['msg']}.") from None


@dataclass(frozen=True)
class Reading(_Options):
    """Corrections to what the reader works out for itself.

    `columns` pairs a role with a header, or with None to leave the role unfilled. `crs` is the
    coordinate system of eastings and northings. `named_sites` ignores coordinates.
    """

    columns: tuple[tuple[str, str | None], ...] = ()
    day_first: bool | None = None
    crs: str | None = None
    sheet: str | None = None
    named_sites: bool = False

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        if isinstance(columns := values.get("columns"), Mapping):
            values = {**values, "columns": tuple(columns.items())}
        return super().from_dict(values)


@dataclass(frozen=True)
class Filters(_Options):
    """Which records to keep. The defaults keep all of them.

    `years` is the first and the last. `regions` are values of the file's county or province
    column, `squares` are grid references, cell names or site names, and `box_km` is west, south,
    east and north on the records' grid.
    """

    groups: tuple[str, ...] = ()
    years: tuple[int, int] | None = None
    months: tuple[int, ...] = ()
    regions: tuple[str, ...] = ()
    squares: tuple[str, ...] = ()
    box_km: tuple[float, float, float, float] | None = None
    confirmed_only: bool = False

    def __post_init__(self) -> None:
        if not set(self.months) <= set(range(1, 13)):
            raise InputError("Months are numbered from 1 to 12.")
