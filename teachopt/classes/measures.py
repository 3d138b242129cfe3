"""The measures of a concept class, by name. docs/concepts.md has their definitions."""

from teachopt.classes import classical, extended, matching, non_clashing, recursive, subset, vc
from teachopt.classes.question import Measure

_MODULES = (classical, recursive, non_clashing, matching, vc, subset, extended)
MEASURES: dict[str, Measure] = {
    record.name: record for module in _MODULES for record in module.MEASURES
}
