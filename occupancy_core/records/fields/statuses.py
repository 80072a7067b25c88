"""Vocabularies: presence, verification, captivity, complete lists and unnamed recorders."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from occupancy_core.records.fields.text import MISSING, Text, categories, distinct
from occupancy_core.results import Problem

YES = r"y|yes|t|true|1([.,]0+)?|ja?|oui|waar|wahr|vrai|x|✓"
NO = r"n|no|f|false|0([.,]0+)?|nee|nein|nej|non|onwaar|falsch|faux"
_ABSENT = (
    rf"{NO}|a|absent|absence|not ?(detected|found|seen|present|recorded)|negative|afwezig|none|nil"
)
_REJECTED = (
    r"r|(reject|not accepted|incorrect|invalid|unable to verify|afgekeurd|known incorrect).*"
)
_CONFIRMED = (
    rf"{YES}|v|(accept|verified|confirmed|correct|considered correct|research|valid|approved).*"
)
_CAPTIVE = rf"{YES}|captive|cultivated|escaped?|(living|fossil) ?specimen"
_OBSCURED = rf"{YES}|obscured|private"
_NOBODY = MISSING | {
    *("withheld", "name withheld", "recorder withheld", "[withheld]", "redacted", "[redacted]"),
    *(
        "anon",
        "anon.",
        "anonymous",
        "anonymised",
        "anonymized",
        "anoniem",
        "anonym",
        "confidential",
    ),
    *("unknown", "unknown recorder", "recorder unknown", "not known", "not recorded", "not given"),
    *("not stated", "not supplied", "not provided", "not available", "unspecified", "undisclosed"),
    *("various", "public", "member of public", "member of the public", "onbekend", "okänd"),
}


def says(column: Text, words: str) -> NDArray[np.bool_]:
    pattern = re.compile(words, re.IGNORECASE)
    return distinct(column).apply(
        lambda text: bool(pattern.fullmatch(text.replace("_", " "))), bool
    )


def read_recorders(column: Text) -> pd.Categorical:
    return categories(distinct(column), _NOBODY)


def is_rejected(column: Text) -> NDArray[np.bool_]:
    return says(column, _REJECTED)


def is_confirmed(column: Text) -> NDArray[np.bool_]:
    return says(column, _CONFIRMED)


def is_captive(column: Text) -> NDArray[np.bool_]:
    return says(column, _CAPTIVE)


def is_obscured(column: Text) -> NDArray[np.bool_]:
    return says(column, _OBSCURED)


def read_absences(
    columns: Mapping[str, Text], zero_is_present: bool
) -> tuple[NDArray[np.bool_], tuple[Problem, ...]]:
    """Which rows say that the species was looked for and not found."""
    absent = np.zeros(len(columns["species"]), dtype=bool)
    if "status" in columns:
        absent |= says(columns["status"], _ABSENT)
    if "absent" in columns:
        absent |= says(columns["absent"], f"{YES}|absent")
    if "count" not in columns:
        return absent, ()
    # MapMate writes -7 for absent, and 0 for present but not counted.
    marked, zero = says(columns["count"], r"[-−]7([.,]0+)?"), says(columns["count"], r"0+([.,]0+)?")
    absent |= marked | says(columns["count"], "absent|not present|not found|not seen")
    if not zero.any():
        return absent, ()
    if zero_is_present or marked.any():
        message = "A quantity of 0 was read as present but not counted, as MapMate means it."
        return absent, (Problem("zero_counts", message),)
    message = (
        f"A count of 0 was read as looked for and not found (rows: {zero.sum():,}). "
        "If it means present but not counted, clear the Count column."
    )
    return absent | zero, (Problem("zero_counts", message),)
