"""British, Irish and Channel Islands grid references.

The three grids share one plane: the British grid as it is, with the other two as insets at
negative coordinates. Their offsets are whole 100 km squares, so cells keep their own grid's lines.
"""

from typing import NamedTuple

import numpy as np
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


class Squares(NamedTuple):
    """South-west corners and sides in metres; NaN where a name is unreadable."""

    easting: NDArray[np.float64]
    northing: NDArray[np.float64]
    side_m: NDArray[np.float64]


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
    """Corners looked up by two character codes. A space stands for no second letter."""
    table = np.full((128, 128, 2), np.nan, dtype=np.float32)
    for letters, corner in corners.items():
        first, second = letters.ljust(2).encode()
        table[first, second] = corner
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


def parse_references(references: pa.Array) -> Squares:
    """Read references of any precision, in any letter case and spacing."""
    characters, lengths = _as_characters(references)
    is_letter = characters >= ord("A")
    prefix_lengths = 1 + is_letter[:, 1].astype(np.int8)
    corner = _PREFIX_CORNERS[characters[:, 0], np.where(is_letter[:, 1], characters[:, 1], 32)]
    side_m = np.full(len(lengths), np.nan)
    ends_in_letter = is_letter[np.arange(len(lengths)), lengths - 1] & (lengths > 2)
    # References of one shape have their digits in the same places.
    shapes = (lengths * 2 + prefix_lengths - 1) * 2 + ends_in_letter
    for shape in np.flatnonzero(np.bincount(shapes)):
        rows = np.flatnonzero(shapes == shape)
        body = characters[rows, prefix_lengths[rows[0]] : lengths[rows[0]]]
        offset, side = _within_square(body, has_suffix=bool(shape % 2))
        corner[rows] += offset
        side_m[rows] = side
    side_m[np.isnan(corner[:, 0])] = np.nan
    return Squares(corner[:, 0].astype(float), corner[:, 1].astype(float), side_m)


def _as_characters(references: pa.Array) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """Upper-case codes padded with spaces, one row per reference, and the lengths."""
    text = pc.ascii_upper(references.cast(pa.string()).fill_null(""))
    spaced = pc.invert(pc.ascii_is_alnum(text))
    if pc.any(spaced).as_py():
        closed_up = pc.replace_substring_regex(text.filter(spaced), r"[\s\p{Z}]+", "")
        text = pc.replace_with_mask(text, spaced, closed_up)
    plausible = pc.and_(pc.ascii_is_alnum(text), pc.less_equal(pc.binary_length(text), _LONGEST))
    text = pc.if_else(plausible, text, "?")
    padded = pc.ascii_rpad(text, _LONGEST).buffers()[2] or b""
    characters = np.frombuffer(padded, np.uint8, len(text) * _LONGEST).reshape(-1, _LONGEST)
    return characters, pc.binary_length(text).to_numpy()


def _within_square(body: NDArray[np.uint8], has_suffix: bool) -> tuple[NDArray[np.float32], float]:
    """The offset from the 100 km square's corner, and the side, for what follows the letters."""
    count, width = body.shape
    if width not in ((3, 4) if has_suffix else (0, 2, 4, 6, 8, 10)):
        return np.full((count, 2), np.nan, dtype=np.float32), np.nan
    half = 1 if has_suffix else width // 2
    digits = body[:, : 2 * half] - np.uint8(ord("0"))
    place_values = (10.0 ** np.arange(4, 4 - half, -1)).astype(np.float32)
    offset = np.stack([digits[:, :half] @ place_values, digits[:, half:] @ place_values], axis=1)
    offset[np.flatnonzero(digits > 9) // max(2 * half, 1)] = np.nan
    if not has_suffix:
        return offset, 10.0 ** (5 - half)
    if width == 3:
        return offset + _SUFFIX_CORNERS[body[:, 2], 32], 2000
    return offset + _SUFFIX_CORNERS[body[:, 2], body[:, 3]], 5000


def format_reference(easting: int, northing: int, side_m: int) -> str | None:
    """The reference of the square with this south-west corner, if it has one."""
    prefix = _PREFIXES.get((easting // 100_000, northing // 100_000))
    if prefix is None:
        return None
    east, north = easting % 100_000, northing % 100_000
    if side_m in _DIGITS:
        digits = _DIGITS[side_m]
        return prefix + str(100_000 + east)[1 : 1 + digits] + str(100_000 + north)[1 : 1 + digits]
    hectad = f"{prefix}{east // 10_000}{north // 10_000}"
    if side_m == 2000:
        return hectad + _TETRADS[east % 10_000 // 2000 * 5 + north % 10_000 // 2000]
    if side_m == 5000:
        return hectad + _QUADRANTS[east % 10_000 // 5000 * 2 + north % 10_000 // 5000]
    return None
