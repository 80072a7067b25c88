"""Printing and saving, for every command."""

from pathlib import Path

from occupancy_core.results import InputError


def say(text: str) -> None:
    """Print, without letting a file's own text drive the terminal."""
    print("".join(c if c.isprintable() or c == "\n" else " " for c in text))


def write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
