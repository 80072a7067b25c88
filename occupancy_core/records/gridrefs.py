"""British, Irish and Channel Islands grid references.

The three grids share one plane: the British grid as it is, with the other two as insets at
negative coordinates. Their offsets are whole 100 km squares, so cells keep their own grid's lines.
"""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

IRISH_OFFSET_M = (-400_000, 100_000)
CHANNEL_OFFSET_M = (-200_000, -5_600_000)

_LETTERS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"
_TETRADS = "ABCDEFGHIJKLMNPQRSTUVWXYZ"
_QUADRANTS = ("SW", "NW", "SE", "NE")
_DIGITS = {100_000: 0, 10_000: 1, 1000: 2, 100: 3, 10: 4, 1: 5}
_LONGEST = 12


def _lettered_squares() -> dict[tuple[int, int], str]:
    squares = {(3, -2): "WV", (3, -1): "WA"}
    for i, last in enumerate(_LETTERS):
        east, north = i % 5, 4 - i // 5
        if east < 4:
            squares[east + IRISH_OFFSET_M[0] // 100_000, north + IRISH_OFFSET_M[1] // 100_000] = (
                last
            )
        for j, first in enumerate(_LETTERS):
            corner = east + (j % 5 - 2) * 5, north + (3 - j // 5) * 5
            if 0 <= corner[0] < 7 and 0 <= corner[1] < 13:
                squares[corner] = first + last
    return squares


def _corner_table(corners: dict[str, tuple[int, int]]) -> NDArray[np.float32]:
    """Eastings and northings, looked up by the `_pair` of one or two letters in either case."""
    table = np.full((2, 256 * 256), np.nan, dtype=np.float32)
    for letters, corner in corners.items():
        for first, second in product(*({c, c.lower()} for c in letters.ljust(2, "\0"))):
            table[:, ord(first) * 256 + ord(second)] = corner
    return table


_PREFIXES = _lettered_squares()
_PREFIX_CORNERS = _corner_table(
    {
        spelling: (east * 100_000, north * 100_000)
        for (east, north), prefix in _PREFIXES.items()
        for spelling in (prefix, prefix.rjust(2, "I"))
    }
)
_SUFFIX_CORNERS = _corner_table(
    {letter: (t // 5 * 2000, t % 5 * 2000) for t, letter in enumerate(_TETRADS)}
    | {letters: (q // 2 * 5000, q % 2 * 5000) for q, letters in enumerate(_QUADRANTS)}
)


def parse_references(references: pa.Array) -> NDArray[np.float32]:
    """Rows of corner eastings, corner northings and sides, for any letter case and spacing."""
    squares = _parse_unspaced(references)
    unread = np.flatnonzero(np.isnan(squares[2]))
    if len(unread):
        # Halves of unequal length, as in "SU 12 3456", must not be closed up into a wrong square.
        text = references.take(unread)
        halves = pc.extract_regex(text, r"(?P<east>\d+)\D+(?P<north>\d+)")
        even = pc.equal(*(pc.binary_length(half) for half in halves.flatten())).fill_null(True)
        closed_up = pc.replace_substring_regex(text, r"[\s\p{Z}\x{200b}\x{feff}\"'=]+", "")
        squares[:, unread] = _parse_unspaced(pc.if_else(even, closed_up, ""))
    return squares


def _parse_unspaced(references: pa.Array) -> NDArray[np.float32]:
    squares = np.full((3, len(references)), np.nan, dtype=np.float32)
    _, offsets, text = references.buffers()
    if not text or not len(references):
        return squares
    bounds = np.frombuffer(offsets, np.int32, len(references) + 1, 4 * references.offset)
    characters, starts = np.frombuffer(text, np.uint8), bounds[:-1].astype(np.intp)
    lengths = np.minimum(np.diff(bounds), _LONGEST + 1).astype(np.uint8)
    two_letters = (characters.take(starts + 1, mode="clip") > ord("9")) & (lengths > 1)
    suffixed = (characters.take(bounds[1:] - 1, mode="clip") > ord("9")) & (lengths > 2)
    # References of one shape have their digits in the same places.
    shapes = (lengths * 2 + two_letters) * 2 + suffixed
    for shape in np.flatnonzero(np.bincount(shapes)).tolist():
        length, prefix, has_suffix = shape // 4, 1 + shape // 2 % 2, bool(shape % 2)
        if length - prefix in ((3, 4) if has_suffix else (0, 2, 4, 6, 8, 10)):
            rows = np.flatnonzero(shapes == shape)
            first = starts[rows]
            places = [characters[place:].take(first) for place in range(length)]
            where = slice(None) if len(rows) == len(starts) else rows
            squares[:2, where], squares[2, where] = _read_shape(places, prefix, has_suffix)
    np.copyto(squares, np.nan, where=np.isnan(squares[0]))
    return squares


def _read_shape(
    places: list[NDArray[np.uint8]], prefix: int, has_suffix: bool
) -> tuple[NDArray[np.float32], int]:
    """Corners and their side, from the characters at each place in the references."""
    corner = _PREFIX_CORNERS.take(_pair(places[:prefix]), axis=1)
    half = 1 if has_suffix else (len(places) - prefix) // 2
    for i, characters in enumerate(places[prefix : prefix + 2 * half]):
        digit = characters - np.uint8(ord("0"))
        corner[i // half] += digit * np.float32(10 ** (4 - i % half))
        corner[0, digit > 9] = np.nan
    if not has_suffix:
        return corner, 10 ** (5 - half)
    suffix = places[prefix + 2 :]
    return corner + _SUFFIX_CORNERS.take(_pair(suffix), axis=1), 2000 if len(suffix) == 1 else 5000


def _pair(letters: list[NDArray[np.uint8]]) -> NDArray[np.intp]:
    return letters[0].astype(np.intp) * 256 + (letters[1] if len(letters) > 1 else 0)


def format_references(
    easting: NDArray[np.int64], northing: NDArray[np.int64], side_m: int
) -> NDArray[np.object_]:
    """The references of squares with these south-west corners; empty where there is none."""
    if side_m not in (*_DIGITS, 2000, 5000):
        return np.full(len(easting), "", dtype=object)
    column, row = easting // 100_000, northing // 100_000
    prefix = spell(
        column * 1000 + row + 500, lambda key: _PREFIXES.get((key // 1000, key % 1000 - 500), "")
    )
    digits = _DIGITS.get(side_m, 1)
    references = prefix.copy()
    for axis in (easting, northing):
        references += spell(axis % 100_000 // 10 ** (5 - digits) + 10**digits, lambda n: str(n)[1:])
    if side_m not in _DIGITS:
        part = easting % 10_000 // side_m * (10_000 // side_m) + northing % 10_000 // side_m
        references += spell(part, (_TETRADS if side_m == 2000 else _QUADRANTS).__getitem__)
    return np.where(prefix == "", "", references)


def spell(numbers: NDArray[np.int64], as_text: Callable[[int], str]) -> NDArray[np.object_]:
    """Text for each number, working out each distinct one once."""
    codes, distinct = pd.factorize(numbers)
    return np.array([as_text(number) for number in distinct.tolist()], dtype=object)[codes]
