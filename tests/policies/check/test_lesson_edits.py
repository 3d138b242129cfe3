"""Edit each field of each kind of saved lesson, and judge what `verify` accepts by brute force."""

import copy
import json
import math
import random
from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np
import pytest

import teachopt as to
from tests import linear_oracle as oracle

COUNT = 5
STATES = range(COUNT)
KINDS = {
    "full": {},
    "greedy": {"method": "greedy"},
    "costs": {"costs": [3, 1.5, 2, 4, 1]},
    "shown": {"shown": [0]},
    "infeasible": {"forbidden": [1, 2, 3]},
    "episodes": {"episodes": [[0, 1], [2, 3], [4], [1, 2]], "costs": [1, 2, 1, 3, 1]},
    "targets": {"targets": [0, 4], "forbidden": [4]},
    "budget": {"budget": 2},
    "dropped": {"on_conflict": "drop"},
}
ODD_VALUES = [None, True, "x", [], {}, [[1]], -1, 0.5, 10**30, 10**400, 1e308, math.nan]
WORDS = ["optimal", "feasible", "infeasible", "unknown", "exact", "greedy", "time_limit"]


def instance_for(kind):
    """Three rays and two vectors between them. To conflict, the last is turned around."""
    last = [-1, -1, 0] if kind == "dropped" else [1, 1, 0]
    vectors = [[1, 1, 1], [1, 0, 0], [0, 1, 0], [0, 0, 1], last]
    return to.LinearInstance([[v, [0, 0, 0]] for v in vectors], [0] * COUNT, states="abcde")


def edits(value, chance):
    """Copies of a JSON value that each differ from it in one place."""
    yield from chance.sample(ODD_VALUES, 3)
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float):
        yield from (value + 1, value - 1, 0)
    elif isinstance(value, str):
        yield from WORDS if value in WORDS else "ab"
    elif value is None:
        yield from (0, [0], "time_limit")
    else:
        is_list = isinstance(value, list)
        if is_list:
            yield from (value[::-1], value + value[-1:], [*value, 0], [*value, 4])
        for key in range(len(value)) if is_list else value:
            shorter = copy.copy(value)
            del shorter[key]
            yield shorter
            for item in edits(value[key], chance):
                changed = copy.copy(value)
                changed[key] = item
                yield changed


class Judge:
    """The false claims of a document: "bound" for one that only a search could refute."""

    def __init__(self, instance):
        self.instance = instance
        self.vectors = oracle.differences_of(instance, STATES)
        self.determined = cache(
            lambda seen: {s for s in STATES if oracle.teaches(instance, seen, [s])}
        )
        self.fits = cache(lambda kept: oracle.is_pointed([self.vectors[s] for s in kept]))
        self.rays = cache(
            lambda kept: {
                self.vectors[kept[i]] for i in oracle.ray_indices([self.vectors[s] for s in kept])
            }
        )

    def false_claims(self, saved):
        return {name for name, holds in self.claims(saved) if not holds}

    def claims(self, saved):
        asked = {key: value for key, value in saved["question"].items() if value is not None}
        dropped = saved["dropped"] or {"states": [], "labels": [], "lower_bound": 0}
        kept = tuple(s for s in STATES if s not in dropped["states"])
        targets = set(asked.get("targets", STATES)) & set(kept)
        shown = set(asked.get("shown", ()))
        items = [set(item) for item in asked.get("episodes", [[s] for s in STATES])]
        open_states = set(kept) - set(asked.get("forbidden", ()))
        allowed = [i for i, item in enumerate(items) if item <= open_states]
        chosen = saved["episodes"] if "episodes" in asked else saved["states"]

        def cost(choice):
            if "costs" not in asked:
                return len(choice)
            return sum(Fraction(asked["costs"][s]) for i in choice for s in items[i])

        def states(choice):
            return shown.union(*(items[i] for i in choice))

        def right(choice):
            return self.determined(frozenset(states(choice) & set(kept))) & set(kept)

        yield "allowed", set(chosen) <= set(allowed)
        yield "states", saved["states"] == sorted(states(chosen) - shown)
        yield "size", saved.get("size", len(saved["states"])) == len(saved["states"])
        yield "labels", saved["demonstrations"] == [["abcde"[s], 0] for s in saved["states"]]
        yield "cost", saved["cost"] == cost(chosen)
        yield "dropped", dropped["labels"] == ["abcde"[s] for s in dropped["states"]]
        yield "realizable", self.fits(kept)
        most_kept = max(len(some) for some in oracle.subsets(STATES) if self.fits(some))
        yield "fewest", dropped["lower_bound"] <= COUNT - most_kept
        rays = [tuple(ray) for ray in saved["rays"]]
        yield "rays", len(set(rays)) == len(rays) and set(rays) <= self.rays(kept)
        yield "ray count", saved["stats"].get("rays", len(rays)) == len(rays)
        yield "features", saved["features"] == 3
        left_open = [[s, "abcde"[s]] for s in sorted(targets - right(allowed))]
        if saved["status"] == "infeasible":
            yield "infeasible", left_open and saved["lower_bound"] is None
            yield "undetermined", sorted(saved["undetermined"]) == left_open
            return
        yield "status", saved["status"] != "unknown" and not saved["undetermined"]
        yield "order of bounds", saved["lower_bound"] <= saved["cost"]
        if "budget" in asked:
            budget, order = asked["budget"], saved["order"]
            scores = [len(right(order[:k]) & targets) for k in range(1, budget + 1)]
            best = max(len(right(some) & targets) for some in combinations(allowed, budget))
            yield "order", sorted(order) == chosen and len(order) <= budget
            yield "mask", saved["determined"] == [s in right(chosen) for s in STATES]
            yield "curve", saved["curve"] == [score / len(targets) for score in scores]
            yield "bound", saved["most_determined"] >= best
            yield "optimal", saved["status"] != "optimal" or saved["most_determined"] == scores[-1]
            return
        yield "no budget", all(saved[key] is None for key in ("order", "determined", "curve"))
        yield "teaches", targets <= right(chosen)
        best = min(cost(some) for some in oracle.subsets(allowed) if targets <= right(some))
        yield "bound", saved["lower_bound"] <= best
        yield "optimal", saved["status"] != "optimal" or saved["lower_bound"] == saved["cost"]
        if certificate := saved.get("certificate"):
            weights, prices = certificate["weights"], certificate["prices"]
            errs = [
                {s for s in kept if np.dot(self.vectors[s], list(map(Fraction, weight))) <= 0}
                for weight in weights
            ]
            yield "weights", all(wrong & targets and not wrong & shown for wrong in errs)
            yield "prices", min(prices, default=0) >= 0
            for item in allowed:
                pairs = zip(prices, errs, strict=True)
                paid = sum(Fraction(price) for price, wrong in pairs if wrong & items[item])
                yield "overpaid", paid <= cost([item])


def by_hand(kind):
    """Weight i errs on the ray of state i + 1 alone, so it can have that state's whole cost."""
    weights = (3 - 4 * np.eye(3)).tolist()
    prices = {"full": [1, 1, 1], "greedy": [1, 1, 1], "shown": [1, 1, 1], "costs": [1.5, 2, 4]}
    return {"weights": weights, "prices": prices[kind]} if kind in prices else None


@pytest.mark.parametrize("kind", KINDS)
def test_no_false_claim_is_accepted(kind, tmp_path):
    instance, path = instance_for(kind), tmp_path / "lesson.json"
    judge = Judge(instance)
    original = to.teach(instance, **KINDS[kind]).to_dict()
    original["certificate"] = by_hand(kind) or original["certificate"]
    original["stats"] = {key: original["stats"][key] for key in ("rays", "stopped")}

    def verdict_on(saved):
        path.write_text(json.dumps(saved))
        try:
            return to.verify(instance, to.read(path))
        except (to.InputError, to.LimitError):
            return None

    assert judge.false_claims(original) == set()
    assert verdict_on(original)
    assert verdict_on(original).proved or not by_hand(kind)
    outcomes = set()
    for saved in edits(original, random.Random(kind)):
        if not isinstance(saved, dict) or saved == original:
            continue
        verdict = verdict_on(saved)
        outcomes.add(None if verdict is None else verdict.valid)
        if verdict and (false := judge.false_claims(saved)):
            assert (false, verdict.proved, "word" in verdict.reason) == ({"bound"}, False, True)
    assert outcomes == {None, False, True}
