"""The model families. Nothing outside this folder knows which one it holds."""

from occupancy_core.models.families.base import Family
from occupancy_core.models.families.bernoulli import Bernoulli
from occupancy_core.models.families.count import Count
from occupancy_core.models.families.royle_nichols import RoyleNichols
from occupancy_core.models.families.score import Score
from occupancy_core.results import InputError

__all__ = ["FAMILIES", "Family", "make_family"]

FAMILIES: dict[str, type[Family]] = {
    "bernoulli": Bernoulli,
    "count": Count,
    "score": Score,
    "royle_nichols": RoyleNichols,
}
_MOST_ABUNDANCE = 2000


def make_family(name: str, false_positives: str | None = None, max_abundance: int = 100) -> Family:
    if name not in FAMILIES:
        raise InputError(f"There is no family {name!r}. Choose from {', '.join(FAMILIES)}.")
    kinds = FAMILIES[name].false_positive_kinds
    if false_positives not in kinds:
        raise InputError(
            f"The {name} family cannot have false_positives={false_positives!r}. "
            f"Use {' or '.join(map(repr, kinds))}."
        )
    if not 2 <= max_abundance <= _MOST_ABUNDANCE:
        raise InputError(f"max_abundance must be from 2 to {_MOST_ABUNDANCE:,}.")
    return FAMILIES[name](false_positives, int(max_abundance))
