"""A SOURCE: a file, or a family with its sizes."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import teachopt as to


@dataclass(frozen=True)
class Family:
    parameters: str
    summary: str
    make: Callable[..., Any]


def _family(parameters: str, summary: str, function: str, **keywords: Any) -> Family:
    return Family(
        parameters, summary, lambda *sizes: getattr(to.families, function)(*sizes, **keywords)
    )


def _cycle_balls(n: int) -> Any:
    import networkx as nx

    from teachopt.core.arguments import whole_number
    from teachopt.problems.concept_class import require_class_within

    require_class_within(whole_number(n, "the length of the cycle", least=3) * (n // 2), n)
    return to.families.balls(nx.cycle_graph(n))


FAMILIES = {
    "diamonds": _family("N", "policy: pick the diamond with most edges from N slots", "diamonds"),
    "maze": _family("N", "policy: an N x N grid, local features", "maze"),
    "maze-global": _family(
        "N", "policy: an N x N grid, global features", "maze", features="global"
    ),
    "tower": _family("N", "policy: regular polygons with 2 to N sides", "polygon_tower"),
    "powerset": _family("N", "class: every subset of N elements", "powerset"),
    "singletons": _family("N", "class: each of N elements alone", "singletons"),
    "singletons-empty": _family(
        "N", "class: the same, and the empty set", "singletons", empty=True
    ),
    "thresholds": _family("N", "class: the prefixes of N points", "thresholds"),
    "intervals": _family("N", "class: the intervals of N points, and the empty set", "intervals"),
    "monomials": _family("N", "class: conjunctions over N variables", "monomials"),
    "parities": _family("N", "class: parities over N variables", "parities"),
    "warmuth": _family("", "class: Warmuth's ten concepts", "warmuth"),
    "balls-cycle": Family("N", "class: the balls of a cycle with N nodes", _cycle_balls),
    "tournament": _family("N", "class: who beats each of N players, at random", "tournament"),
    "coins": _family("N", "class: N concepts that all hold H and T", "coins"),
    "random": Family(
        "M,N,SEED",
        "class: the distinct ones among M random concepts over N elements",
        lambda m, n, seed: to.families.random_class(m, n, seed=seed),
    ),
}
# For each class of instance: its kind of table, and the command that takes it.
_KINDS = {
    "LinearInstance": ("policy", "teach"),
    "ConceptClass": ("concepts", "dimension"),
    "ProbabilisticLearner": ("learner", "teach-learner"),
}
_MOST_SLOTS_IN_MEMORY = 8
_SWITCHES = ("wide", "number_repeats")
# One letter before a colon is a Windows drive.
_FAMILY_LIKE = re.compile(r"[A-Za-z][\w-]+:[^/\\]*")


def load(source: str, kind: str | None = None, merge_repeats: bool = False, **reading: Any) -> Any:
    """The instance that a source names. A file wins over a family of the same name."""
    is_family = source in FAMILIES or _FAMILY_LIKE.fullmatch(source)
    if is_family and not os.path.exists(source):
        for flag, value in reading.items():
            if value is not None and (value is not False or flag not in _SWITCHES):
                raise to.InputError(
                    f"--{flag.replace('_', '-')} is for files; {source} is a family"
                )
        instance = make_family(source)
    else:
        instance = to.read(source, kind=kind, **reading)
    found = next((c.__name__ for c in type(instance).__mro__ if c.__name__ in _KINDS), None)
    if found is None:
        raise to.InputError(f"{source} holds results; expected an instance")
    if kind and kind != _KINDS[found][0]:
        raise to.InputError(f"{source} is a {found}; use: teachopt {_KINDS[found][1]}")
    return instance.merge_repeats() if merge_repeats and found == "ConceptClass" else instance


def chunked_family(source: str) -> Any:
    """The source in chunks, if it is a family that would fill the memory; otherwise None."""
    found = re.fullmatch(r"diamonds:(\d{1,30})", source)
    if found and int(found[1]) > _MOST_SLOTS_IN_MEMORY and not os.path.exists(source):
        return to.families.diamonds_in_chunks(int(found[1]))
    return None


def make_family(source: str) -> Any:
    from teachopt.core.arguments import one_of

    name, _, sizes = source.partition(":")
    family = FAMILIES[one_of(name, FAMILIES, "family")]
    numbers = sizes.split(",") if sizes else []
    expected = family.parameters.count(",") + bool(family.parameters)
    if len(numbers) != expected or not all(re.fullmatch(r"-?\d{1,30}", n) for n in numbers):
        raise to.InputError(f"{source}: write {usage(name)}, with whole numbers")
    return family.make(*map(int, numbers))


def usage(name: str) -> str:
    return f"{name}:{FAMILIES[name].parameters}".rstrip(":")
