"""Rules: their notations and their meaning. Reading one needs no NumPy.

`lookup`, `marked`, `tree` and `trees` are imported by those who need them.
"""

from .counts import Counts, is_life_like
from .neighbourhood import HEXAGONAL, MOORE, VON_NEUMANN, Neighbourhood
from .notations.birth_survival import with_commas
from .notations.names import is_name
from .notations.sections import has_table
from .rule import (
    LIFE,
    Rule,
    UnknownRuleError,
    along_rows,
    bare,
    base_of,
    check_rule,
    fewest_dimensions,
    golly_spelling,
    in_form,
    is_linear,
    is_spatial,
    rule_from_file,
    saturation,
    source_of,
    surface_of,
    transition_of,
    usual_dimensions,
)
from .transition import Explanation, Transition

__all__ = [
    "HEXAGONAL",
    "LIFE",
    "MOORE",
    "VON_NEUMANN",
    "Counts",
    "Explanation",
    "Neighbourhood",
    "Rule",
    "Transition",
    "UnknownRuleError",
    "along_rows",
    "bare",
    "base_of",
    "check_rule",
    "fewest_dimensions",
    "golly_spelling",
    "has_table",
    "in_form",
    "is_life_like",
    "is_linear",
    "is_name",
    "is_spatial",
    "rule_from_file",
    "saturation",
    "source_of",
    "surface_of",
    "transition_of",
    "usual_dimensions",
    "with_commas",
]
