"""Which limits a search takes, and what the model holds in their place."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import pairwise

import networkx as nx

from teachopt.core.arguments import one_of, whole_number
from teachopt.core.errors import InputError
from teachopt.core.limits import MAX_SEARCH_POINTS, require_within
from teachopt.models.extremal.at_least import AT_LEAST
from teachopt.models.extremal.at_most import AT_MOST
from teachopt.problems.class_search import ClassSearch

# On every class, each measure of a chain is at most the next.
_CHAINS = (
    ("lbtd", "nctd", "rtd", "btd", "td", "xtd"),
    ("lbtd++", "lbtd+", "nctd+", "rtd+", "td+"),
    ("td-min", "rtd", "pbtd", "rtd"),
    ("rtd", "rtd+", "pbtd+", "rtd+"),
    ("lbtd", "lbtd+"),
    ("nctd", "nctd+"),
    ("td", "td+"),
)
_ORDER = nx.DiGraph([pair for chain in _CHAINS for pair in pairwise(chain)])
_ORDER.add_node("vcd")
HEREDITARY = frozenset(_ORDER) - {"td-min"}
"""The measures that never grow when a concept is removed. One class then rules out many others."""


def checked_search(
    points: object, at_most: object, at_least: object, size: object, measures: Collection[str]
) -> ClassSearch:
    count = whole_number(points, "points", least=1)
    require_within(count, MAX_SEARCH_POINTS, "points in a search")
    return ClassSearch(
        count,
        _checked_limits(at_most, "at_most", measures, AT_MOST),
        _checked_limits(at_least, "at_least", measures, AT_LEAST),
        largest=one_of(size, ["smallest", "largest"], "size") == "largest",
    )


def _checked_limits(
    limits: object, keyword: str, measures: Collection[str], in_model: Collection[str]
) -> dict[str, int]:
    if limits is None:
        return {}
    if not isinstance(limits, Mapping):
        raise InputError(f'{keyword} must be a mapping such as {{"vcd": 2}}; got {limits!r:.60}')
    for measure in limits:
        if one_of(measure, measures, "measure") not in {*HEREDITARY, *in_model}:
            taken = [name for name in measures if name in HEREDITARY or name in in_model]
            raise InputError(
                f"a search cannot hold {measure} {keyword.replace('_', ' ')} a value; it can hold "
                f"{', '.join(taken)}. A census gives any measure of the classes on a few points"
            )
    return {m: whole_number(limit, f"the limit on {m}") for m, limit in limits.items()}


def tested_part(search: ClassSearch) -> ClassSearch:
    """The limits that have no rows in the model."""
    return replace(
        search,
        at_most={m: limit for m, limit in search.at_most.items() if m not in AT_MOST},
        at_least={m: limit for m, limit in search.at_least.items() if m not in AT_LEAST},
    )


def modelled_part(search: ClassSearch) -> ClassSearch:
    """The limits that have rows, with those that follow from the others, and none that is idle."""
    at_most = _implied(search.at_most, _ORDER.reverse(), AT_MOST, strictest_first=1)
    at_least = _implied(search.at_least, _ORDER, AT_LEAST, strictest_first=-1)
    if not search.largest and set(search.at_least) == {"rtd"}:
        # The subclass that forces rtd is itself within every upper limit.
        at_least = {"td-min": at_least["rtd"]}
    return replace(
        search,
        at_most={m: limit for m, limit in at_most.items() if limit < search.points},
        # No class reaches n + 1, so any larger limit says the same.
        at_least={m: min(limit, search.points + 1) for m, limit in at_least.items() if limit > 0},
    )


def _implied(
    limits: Mapping[str, int],
    order: "nx.DiGraph[str]",
    in_model: Collection[str],
    strictest_first: int,
) -> dict[str, int]:
    """Each limit, on the nearest measure that the model has and that it also binds."""
    implied: dict[str, int] = {}
    for measure in sorted(limits, key=lambda name: strictest_first * limits[name]):
        nearest = next((m for m in nx.bfs_tree(order, measure) if m in in_model), None)
        if nearest is not None:
            implied.setdefault(nearest, limits[measure])
    return implied


def contradiction(search: ClassSearch) -> str | None:
    """Why the order of the measures rules out every class, if it does."""
    for low, least in search.at_least.items():
        for high, most in search.at_most.items():
            if least > most and nx.has_path(_ORDER, low, high):
                if low == high:
                    return f"{low} cannot be at least {least} and at most {most}"
                return f"{low} <= {high} on every class"
    return None
