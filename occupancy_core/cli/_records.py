"""The file argument, and the reading and filter options, that commands on records share."""

import functools
import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from occupancy_core.results import InputError

if TYPE_CHECKING:
    from occupancy_core.records import Records


def _option(name: str, help_text: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=help_text, metavar=metavar, show_default=False)


def load_records(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="A record file, a zip, a folder, or an export's two files.", metavar="FILE..."
        ),
    ],
    column: Annotated[
        list[str] | None,
        _option(
            "--column",
            "Say which column holds what, as in date=When; site= clears one.",
            "ROLE=HEADER",
        ),
    ] = None,
    day_first: Annotated[
        bool | None, _option("--day-first/--month-first", "How to read dates such as 03/04/2020.")
    ] = None,
    crs: Annotated[
        str | None, _option("--crs", "Coordinate system of eastings and northings.", "EPSG")
    ] = None,
    sheet: Annotated[
        str | None, _option("--sheet", "The one sheet, or file in a zip, to read.")
    ] = None,
    named_sites: Annotated[
        bool, _option("--named-sites", "Use site names, not grid cells.")
    ] = False,
    group: Annotated[list[str] | None, _option("--group", "Keep this taxon group.")] = None,
    years: Annotated[str | None, _option("--years", "Keep these years.", "FIRST-LAST")] = None,
    months: Annotated[
        str | None, _option("--months", "Keep these months, as in 5-8 or 11-2,6.", "LIST")
    ] = None,
    region: Annotated[
        list[str] | None, _option("--region", "Keep this county or province.")
    ] = None,
    square: Annotated[
        list[str] | None, _option("--square", "Keep this grid square or site.")
    ] = None,
    box_km: Annotated[
        tuple[float, float, float, float] | None,
        _option("--box-km", "Keep this rectangle of the grid.", "WEST SOUTH EAST NORTH"),
    ] = None,
    confirmed_only: Annotated[
        bool, _option("--confirmed-only", "Leave out unconfirmed records.")
    ] = False,
    covariates: Annotated[
        Path | None, _option("--covariates", "A table of covariates by cell or site name.", "FILE")
    ] = None,
) -> "Records":
    from occupancy_core.records import read_records, read_table

    records = read_records(
        files,
        columns=[_role_and_header(text) for text in column or []],
        day_first=day_first,
        crs=crs,
        sheet=sheet,
        named_sites=named_sites,
    ).filtered(
        groups=group or (),
        years=_range(years, "--years", "2005-2010") if years else None,
        months=_months(months) if months else (),
        regions=region or (),
        squares=square or (),
        box_km=box_km,
        confirmed_only=confirmed_only,
    )
    return records.with_covariates(read_table(covariates)) if covariates else records


def reads_records(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's first parameter, `records`, with those of `load_records`."""
    files, *shared = inspect.signature(load_records).parameters.values()
    _, *own = inspect.signature(command).parameters.values()

    @functools.wraps(command)
    def with_records(**arguments: Any) -> None:
        reading = {parameter.name: arguments.pop(parameter.name) for parameter in (files, *shared)}
        command(load_records(**reading), **arguments)

    parameters = [p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in (files, *own, *shared)]
    with_records.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_records.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_records


def _role_and_header(text: str) -> tuple[str, str | None]:
    role, equals, header = text.partition("=")
    if not equals:
        raise InputError(f"--column takes ROLE=HEADER, as in date=When, not '{text}'.")
    return role.strip().lower(), header or None


def _range(text: str, option: str, example: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,4})\s*(?:[-–:]\s*(\d{1,4})\s*)?", text)
    if not match:
        raise InputError(f"{option} takes numbers, as in {example}, not '{text}'.")
    return int(match[1]), int(match[2] or match[1])


def _months(text: str) -> list[int]:
    months: list[int] = []
    for part in text.split(","):
        first, last = _range(part, "--months", "5-8")
        months += (
            range(first, last + 1)
            if first <= last
            else [first, *range(first + 1, 13), *range(1, last), last]
        )
    return sorted(set(months))
