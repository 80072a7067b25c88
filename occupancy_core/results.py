"""What every part of the library reports: estimates, findings and refusals."""

from collections.abc import Callable
from dataclasses import dataclass

# Called with the share of the work that is done, from 0 to 1.
Progress = Callable[[float], object]


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


@dataclass(frozen=True)
class Estimate:
    """A value with its standard error and 95% interval."""

    value: float
    se: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} (95% interval {self.low:.3f} to {self.high:.3f})"

    def as_percent(self) -> str:
        return f"{self.value:.0%} ({self.low:.0%} to {self.high:.0%})"


@dataclass(frozen=True)
class Problem:
    """A finding in plain words, with a stable `code` for programs.

    A `fatal` finding is the reason why no number is given.
    """

    code: str
    message: str
    fatal: bool = False

    def __str__(self) -> str:
        return self.message
