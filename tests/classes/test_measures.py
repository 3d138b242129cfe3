import csv
import dataclasses
import itertools
import json
import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import teachopt as to
from teachopt.registry import PROFILE
from teachopt.solvers.run import Run
from tests import concept_oracle as oracle

any_class = oracle.classes() | oracle.classes(5, 3, unique=False)
random_classes = st.builds(
    lambda count, width, density, seed: to.families.random_class(
        count, width, density=density, seed=seed
    ),
    st.integers(6, 18),
    st.integers(4, 7),
    st.sampled_from([0.25, 0.5, 0.75]),
    st.integers(0, 10**6),
)


def assert_right(concepts, result, expected):
    assert result.value == result.lower_bound == result.upper_bound == expected
    assert result.status == ("infeasible" if expected == math.inf else "optimal")
    assert to.verify(concepts, result).valid
    if result.measure != "vcd":
        assert {*result.teacher} ^ {*result.untaught} == {*concepts}
    if expected == math.inf:
        assert result.evidence.concepts
    json.dumps(result.to_dict(), allow_nan=False)


@pytest.mark.parametrize("measure", PROFILE)
@settings(max_examples=60)
@given(concepts=any_class, empty_witness=st.booleans())
def test_every_measure_matches_its_definition(measure, concepts, empty_witness):
    result = to.dimension(concepts, measure, empty_witness=empty_witness)
    assert_right(concepts, result, oracle.value(concepts, measure, empty_witness))


@pytest.mark.parametrize("measure", [name for name in PROFILE if name != "nctd"])
@settings(max_examples=12)
@given(concepts=random_classes)
def test_larger_classes_match_too(measure, concepts):
    expected = to.dimension(concepts, measure, presolve=False).value if measure == "nctd+" else None
    assert_right(
        concepts, to.dimension(concepts, measure), expected or oracle.value(concepts, measure)
    )


@settings(max_examples=8)
@given(concepts=any_class, empty_witness=st.booleans())
def test_the_models_alone_give_the_same_values(solver, concepts, empty_witness):
    results = to.profile(concepts, solver=solver, presolve=False, empty_witness=empty_witness)
    for measure, result in results.items():
        assert_right(concepts, result, oracle.value(concepts, measure, empty_witness))


@settings(max_examples=20)
@given(concepts=random_classes)
def test_the_model_takes_over_when_enumeration_and_search_give_up(concepts):
    expected = {name: result.value for name, result in to.profile(concepts).items()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("teachopt.classes.samples.View.enumerate", lambda *_: None)
        patch.setattr("teachopt.classes.non_clashing._presolve", lambda *_: None)
        patch.setattr("teachopt.classes.non_clashing._FIRST_PAIRS", 1)
        for measure, result in to.profile(concepts).items():
            assert_right(concepts, result, expected[measure])


@settings(max_examples=30)
@given(concepts=random_classes)
def test_the_chain_of_inequalities(concepts):
    value = {name: result.value for name, result in to.profile(concepts).items()}
    for chain in ("lbtd nctd rtd pbtd rtd btd td", "nctd nctd+ rtd+ td+", "lbtd++ lbtd+ nctd+"):
        values = [value[name] for name in chain.split()]
        assert values == sorted(values)
    assert value["td-min"] <= min(value["td-avg"], value["rtd"])


def test_published_classes(outside_data):
    with (outside_data / "classes.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) >= 19
    for row in rows:
        concepts = to.read(outside_data / row["file"])
        for measure in set(row) & set(PROFILE):
            assert_right(concepts, to.dimension(concepts, measure), Fraction(row[measure]))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("digits.cxt", [4, 2, 2, 4, 2]),
        ("liveinwater.cxt", [3, 2, 1, 2, 1]),
        ("liveinwater.csv", [3, 2, 1, 2, 1]),
        ("guess_who.csv", [4, 2, 2, 2, 2]),
        ("bob-ross.cxt", [2]),
        ("mushroom.cxt", [3]),
    ],
)
def test_real_contexts(outside_data, name, values):
    concepts = to.read(outside_data / "contexts" / name).merge_repeats()
    measures = ["td", "rtd", "nctd", "nctd+", "lbtd+"][-len(values) :]
    for measure, expected in zip(measures, values, strict=True):
        assert_right(concepts, to.dimension(concepts, measure), expected)


F = to.families
QUADRATIC_RESIDUES = nx.DiGraph((a, (a + step) % 7) for a in range(7) for step in (1, 2, 4))


@pytest.mark.parametrize(
    ("concepts", "count", "published"),
    [
        (F.powerset(5), 32, {"vcd": 5, "rtd": 5, "nctd": 3, "nctd+": 5}),
        (F.singletons(6), 6, {"td": 1, "td+": 1}),
        (F.singletons(6, empty=True), 7, {"td": 6, "btd": 2, "rtd": 1, "td-avg": Fraction(12, 7)}),
        (F.thresholds(300), 301, {"td": 2, "rtd": 1, "rtd+": 1, "lbtd+": 1, "vcd": 1}),
        (F.intervals(6), 22, {"td": 6, "btd": 4, "rtd": 2, "vcd": 2}),
        (F.monomials(3), 28, {"td": 8, "btd": 5, "rtd": 2}),
        (F.parities(4), 16, {"rtd": 4, "td-min": 4, "nctd": 1}),
        (F.warmuth(), 10, {"vcd": 2, "rtd": 3, "nctd": 2, "nctd+": 2}),
        (F.warmuth().product(F.warmuth()), 100, {"vcd": 4, "rtd": 6}),
        (F.balls(nx.cycle_graph(8)), 33, {"nctd": 2, "vcd": 3}),
        (F.tournament(QUADRATIC_RESIDUES), 7, {"nctd": 1, "td": 2}),
        (F.tournament(12, seed=1), 12, {"nctd": 1}),
        (F.coins(10), 10, {"lbtd++": 3, "lbtd+": math.inf}),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_families_have_their_published_values(concepts, count, published):
    assert len(concepts) == count
    for measure, expected in published.items():
        assert_right(concepts, to.dimension(concepts, measure), expected)


def test_the_empty_witness_changes_the_matching_bound():
    concepts = to.ConceptClass([{1}, {2}, {1, 2}])
    assert [to.dimension(concepts, "lbtd+", empty_witness=e).value for e in (True, False)] == [1, 2]


def test_a_class_over_no_elements():
    for concepts in (to.ConceptClass([set()]), to.ConceptClass([set(), set()])):
        for presolve, empty in itertools.product([True, False], repeat=2):
            for name, result in to.profile(
                concepts, presolve=presolve, empty_witness=empty
            ).items():
                assert_right(concepts, result, oracle.value(concepts, name, empty))


def test_repeats_are_named_with_the_remedy():
    concepts = to.ConceptClass({"cat": "fw", "lynx": "fw", "owl": "b"})
    result = to.dimension(concepts, "nctd")
    assert (result.evidence.concepts, list(result.teacher)) == (("cat", "lynx"), ["owl"])
    assert "--merge-repeats" in result.untaught["lynx"]
    assert to.dimension(concepts.merge_repeats(), "nctd").value == 1


def test_the_order_is_the_certificate_of_preference():
    concepts = F.intervals(5)
    result = to.dimension(concepts, "pbtd")
    for concept, witness in result.teacher.items():
        assert next(c for c in result.order if oracle.fits(concepts[c], witness)) == concept


@pytest.mark.parametrize("measure", PROFILE)
def test_a_result_that_claims_too_much_fails_verification(measure):
    concepts = F.singletons(4) if measure == "td+" else F.warmuth()
    result = to.dimension(concepts, measure)
    higher, lower = result.value + 1, result.value - 1
    if measure != "vcd":
        assert not to.verify(
            concepts, dataclasses.replace(result, lower_bound=0, upper_bound=lower)
        )
    verdict = to.verify(
        concepts, dataclasses.replace(result, lower_bound=higher, upper_bound=higher)
    )
    assert not verdict or (measure in ("btd", "td-avg") and "not rechecked" in verdict.reason)


@pytest.mark.parametrize("presolve", [True, False])
@pytest.mark.parametrize(
    "measure", [name for name in PROFILE if not name.startswith(("pb", "td+"))]
)
def test_a_stop_at_any_checkpoint_leaves_true_bounds(monkeypatch, measure, presolve):
    concepts, check = F.warmuth(), Run.check
    expected = oracle.value(concepts, measure) if measure != "nctd" else 2
    for countdown in (1, 2, 3, 5, 9, 14, 22, 35, 60):
        calls = itertools.count(1)

        def interrupting(run, calls=calls, countdown=countdown):
            if next(calls) == countdown:
                raise KeyboardInterrupt
            check(run)

        monkeypatch.setattr(Run, "check", interrupting)
        result = to.dimension(concepts, measure, presolve=presolve)
        assert result.lower_bound <= expected <= result.upper_bound
        assert (result.value is None) == (result.status == "feasible")
        assert to.verify(concepts, result).valid


def test_a_hard_class_stops_at_its_time_limit_with_a_teacher():
    concepts = F.random_class(500, 30)
    result = to.dimension(concepts, "nctd", time_limit=1)
    assert (result.value, result.status, result.stats["stopped"]) == (
        None,
        "feasible",
        "time_limit",
    )
    assert to.verify(concepts, dict(result.teacher), measure="nctd").valid


def test_a_long_chain_of_alternating_paths():
    matrix = np.eye(3000, dtype=bool) | np.eye(3000, k=-1, dtype=bool)
    assert (
        to.dimension(to.ConceptClass.from_matrix(matrix), "lbtd+", empty_witness=False).value == 1
    )


@pytest.mark.parametrize("family", ["powerset", "monomials", "parities", "intervals", "singletons"])
def test_huge_families_are_refused_at_once(family):
    with pytest.raises(to.LimitError):
        getattr(F, family)(10**9)


@pytest.mark.parametrize(
    ("concepts", "measure", "words"),
    [
        (
            to.families.thresholds(3),
            "nctd",
            "4 concepts need different samples, and there is only 1",
        ),
        (
            to.families.powerset(5),
            "nctd",
            "with 2 examples each, at most 26 concepts on 5 elements",
        ),
        (to.families.warmuth(), "nctd", "1 example for each concept cannot tell every pair"),
        (to.families.warmuth(), "td-avg", "at least 30 examples in total, for 10 concepts"),
        (to.families.warmuth(), "rtd", "in a group of 10 concepts, each needs at least 3 examples"),
        (to.families.warmuth(), "lbtd+", "can use at most 6 witnesses of size 1 or less"),
    ],
)
def test_a_summary_gives_the_numbers_of_its_argument(concepts, measure, words):
    assert words in to.dimension(concepts, measure).evidence.summary
