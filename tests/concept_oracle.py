"""Every measure from its definition, by brute force. A class is a list of frozensets."""

import math
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, count, permutations

import networkx as nx
from hypothesis import strategies as st

import teachopt as to


def as_sets(concepts):
    return [frozenset(concepts[label]) for label in concepts]


def witnesses(concept, domain, size, kind):
    """Those of exactly this size that fit, as tuples of (element, label)."""
    examples = [(x, x in concept) for x in domain if x in concept or kind == ""]
    return list((combinations_with_replacement if kind == "++" else combinations)(examples, size))


def fits(concept, witness):
    return all((x in concept) == label for x, label in witness)


def teaching_set(concept, rivals, domain, kind, least):
    for size in range(least, len(domain) + 1):
        for witness in witnesses(concept, domain, size, kind):
            if not any(fits(rival, witness) for rival in rivals):
                return size
    return math.inf


def classical(sets, domain, kind, least):
    return [
        teaching_set(c, sets[:i] + sets[i + 1 :], domain, kind, least) for i, c in enumerate(sets)
    ]


def balbach(sets, domain, least):
    sizes = classical(sets, domain, "", least)
    while True:
        new = [
            min(
                (
                    size
                    for size in range(least, len(domain) + 1)
                    for w in witnesses(c, domain, size, "")
                    if not any(
                        fits(d, w) for j, d in enumerate(sets) if j != i and sizes[j] >= size
                    )
                ),
                default=math.inf,
            )
            for i, c in enumerate(sets)
        ]
        if new == sizes:
            return max(sizes)
        sizes = new


def recursive(sets, domain, kind, least):
    largest = 0
    while sets:
        sizes = classical(sets, domain, kind, least)
        largest = max(largest, min(sizes))
        sets = [c for c, size in zip(sets, sizes, strict=True) if size > min(sizes)]
    return largest


def preference(sets, domain, kind, least):
    if len(sets) > 5:
        return recursive(sets, domain, kind, least)
    return min(
        max(teaching_set(c, order[:i], domain, kind, least) for i, c in enumerate(order))
        for order in permutations(sets)
    )


def non_clashing(sets, domain, kind, least):
    def extends(chosen, options):
        if len(chosen) == len(sets):
            return True
        own = sets[len(chosen)]
        return any(
            extends([*chosen, w], options)
            for w in options[len(chosen)]
            if not any(fits(own, t) and fits(d, w) for d, t in zip(sets, chosen, strict=False))
        )

    if len(set(sets)) == len(sets):
        for size in range(least, len(domain) + 1):
            # A further example never makes a clash, so only the largest witnesses matter.
            sizes = [max(least, min(size, len(c if kind else domain))) for c in sets]
            if extends(
                [], [witnesses(c, domain, k, kind) for c, k in zip(sets, sizes, strict=True)]
            ):
                return size
    return math.inf


def saturates(options):
    graph = nx.Graph((i, ("w", w)) for i, ws in enumerate(options) for w in ws)
    return all(options) and len(
        nx.bipartite.maximum_matching(graph, range(len(options)))
    ) == 2 * len(options)


def matching(sets, domain, kind, least):
    for size in range(least, max(len(domain), len(sets)) + 1):
        if saturates(
            [
                [w for k in range(least, size + 1) for w in witnesses(c, domain, k, kind)]
                for c in sets
            ]
        ):
            return size
    return math.inf


def vc(sets, domain):
    for size in count(1):
        if not any(len({c & set(s) for c in sets}) == 2**size for s in combinations(domain, size)):
            return size - 1
    raise AssertionError


def value(concepts, measure, empty_witness=True):
    sets, domain, least = as_sets(concepts), list(concepts.domain), int(not empty_witness)
    name = measure.rstrip("+")
    kind = measure[len(name) :]
    if name.startswith("td"):
        sizes = classical(sets, domain, kind, least)
        if name == "td-avg" and math.inf not in sizes:
            return Fraction(sum(sizes), len(sizes))
        return min(sizes) if name == "td-min" else max(sizes)
    if name == "btd":
        return balbach(sets, domain, least)
    if name in ("std", "xtd"):
        return (subset_teaching if name == "std" else extended)(sets, domain, least)
    if name == "vcd":
        return vc(sets, domain)
    rule = {"rtd": recursive, "pbtd": preference, "nctd": non_clashing, "lbtd": matching}[name]
    return rule(sets, domain, kind, least)


def classes(most=7, elements=4, *, unique=True, smallest=0):
    def over(width):
        concept = st.frozensets(st.integers(0, width - 1), min_size=smallest)
        sets = st.lists(concept, min_size=1, max_size=most, unique=unique)
        return sets.map(lambda sets: to.ConceptClass(sets, domain=range(width)))

    return st.integers(1, elements).flatmap(over)


def subset_teaching(sets, domain, least):
    own = [{frozenset((x, x in c) for x in domain)} for c in sets]
    while True:
        new = []
        for i, samples in enumerate(own):
            others = [s for j, theirs in enumerate(own) if j != i for s in theirs]
            sizes = range(least, len(domain) + 1)
            parts = {frozenset(p) for s in samples for k in sizes for p in combinations(s, k)}
            free = [part for part in parts if not any(part <= s for s in others)]
            if not free:
                return math.inf
            new.append({part for part in free if len(part) == min(map(len, free))})
        if new == own:
            return max(len(s) for samples in own for s in samples)
        own = new


def extended(sets, domain, least):
    def needed(labelling):
        for size in range(least, len(domain) + 1):
            for witness in witnesses(labelling, domain, size, ""):
                if sum(fits(c, witness) for c in sets) <= 1:
                    return size
        return math.inf

    return max(needed(s) for k in range(len(domain) + 1) for s in combinations(domain, k))
