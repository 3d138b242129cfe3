"""When a verdict on a dimension is proved, and what it says when it is not."""

import math
from dataclasses import replace

import pytest

import teachopt as to
from teachopt.classes.check import recounts
from teachopt.classes.dimension import Evidence
from teachopt.formats.json_results import dimension_from
from teachopt.registry import MEASURES

WARMUTH = to.families.warmuth()
COINS = to.WSCLearner([[8, 2], [5, 5], [4, 6], [2, 8]], replacement=True, domain="HT")


def claiming(result, value, **changes):
    status = "infeasible" if value == math.inf else "optimal"
    return replace(result, lower_bound=value, upper_bound=value, status=status, **changes)


@pytest.mark.parametrize("measure", list(MEASURES))
def test_true_results_are_proved_and_stopped_ones_valid(measure):
    assert to.verify(WARMUTH, to.dimension(WARMUTH, measure)).proved
    stopped = to.dimension(WARMUTH, measure, time_limit=0)
    verdict = to.verify(WARMUTH, stopped)
    assert verdict.valid == (stopped.status != "unknown")
    assert verdict.proved == (stopped.value is not None)


@pytest.mark.parametrize(
    ("measure", "evidence"),
    [
        ("td", Evidence("counting", "")),
        ("rtd", Evidence("hard-subclass", "")),
        ("btd", Evidence("stages", "", tuple(WARMUTH))),
        ("td-avg", Evidence("each-concept", "")),
        ("nctd", Evidence("solver", "", rests_on_solver=True)),
        ("lbtd", Evidence("solver", "", rests_on_solver=True)),
    ],
)
def test_a_wasteful_teacher_is_not_called_optimal(measure, evidence):
    """No measure of Warmuth's class is above 3."""
    whole = {c: tuple((x, x in WARMUTH[c]) for x in WARMUTH.domain) for c in WARMUTH}
    result = claiming(to.dimension(WARMUTH, measure), 5, teacher=whole, evidence=evidence)
    assert "the evidence does not show" in to.verify(WARMUTH, result).reason


def test_vcd_is_recounted_from_above():
    result = to.dimension(WARMUTH, "vcd")
    evidence = replace(result.evidence, elements=result.evidence.elements[:1])
    assert (
        "2 elements are shattered"
        in to.verify(WARMUTH, claiming(result, 1, evidence=evidence)).reason
    )


@pytest.mark.parametrize("measure", ["td", "td-avg", "btd", "vcd", "learner"])
def test_a_long_recount_is_left_to_the_search(measure, monkeypatch):
    instance = COINS if measure == "learner" else WARMUTH
    result = to.teach_learner(COINS) if measure == "learner" else to.dimension(WARMUTH, measure)
    monkeypatch.setattr(recounts, "MOST_WORK", 0)
    verdict = to.verify(instance, result)
    assert verdict.valid
    assert not verdict.proved
    assert "left to a search's word" in verdict.reason


def test_stages_list_the_concepts_that_they_count():
    """The empty concept alone is left once each singleton has shown its element."""
    evidence = to.dimension(to.families.singletons(3, empty=True), "btd").evidence
    assert evidence.summary.startswith(f"{len(evidence.concepts)} concept")
    assert len(evidence.concepts) == 1


def test_the_two_copies_of_a_bound_must_agree():
    document = to.dimension(WARMUTH, "td").to_dict()
    for edit in [{"exact_bounds": ["4", "4"]}, {"upper_bound": 2}, {"lower_bound": None}]:
        with pytest.raises(to.InputError, match="_bound' disagrees"):
            dimension_from(document | edit, "")
    for edit in [{"value": 4}, {"value": None}, {"order": [0]}, {"lower_bound": "3"}]:
        with pytest.raises(to.InputError, match=next(iter(edit))):
            dimension_from(document | edit, "")


def test_a_learners_value_and_witnesses_are_rechecked():
    result = to.teach_learner(COINS)
    assert to.verify(COINS, result).proved
    assert not to.verify(COINS, claiming(result, 1))
    longer = replace(result, teacher={**result.teacher, 0: ("H", "H")})
    assert to.verify(COINS, longer).counterexample.witness == ("H",)
    assert to.verify(COINS, replace(longer, stats={"stopped": "time_limit"})).valid


@pytest.mark.parametrize("ground", [[[1, 2], [2, 4]], [[0.1, 0.2], [0.2, 0.4]]])
def test_a_twin_proves_never(ground):
    learner = to.WSCLearner(ground, replacement=True)
    result = to.teach_learner(learner)
    assert result.value == math.inf
    assert to.verify(learner, result).proved


def test_another_learner_is_not_proved():
    other = to.WSCLearner([[81, 19], [50, 50], [40, 60], [19, 81]], replacement=True, domain="HT")
    result = to.teach_learner(COINS)
    verdict = to.verify(other, result)
    assert (verdict.valid, verdict.proved) == (True, False)
    assert "another learner" in verdict.reason
    assert not to.verify(other, claiming(result, 1))


def test_an_embedded_learner_is_matched_by_label():
    ring = to.ConceptClass({"a": {1, 2}, "b": {2, 3}, "c": {3, 1}})
    turned = to.ConceptClass({"c": {3, 1}, "a": {1, 2}, "b": {2, 3}}, domain=[2, 1, 3])
    result = to.dimension(ring, "wsctd+")
    assert to.verify(turned, result).proved
    document = result.to_dict()
    document["learner"]["concepts"][0] = "z"
    assert "not those of the class" in to.verify(ring, dimension_from(document, "")).reason


def test_the_dense_subclass_of_a_stored_result_is_still_recounted():
    cube = to.families.powerset(3)
    result = to.dimension(cube, "nctd")
    whole = replace(result.evidence, kind="dense-subclass", concepts=tuple(cube.concepts), pairs=())
    assert to.verify(cube, replace(result, evidence=whole)).proved
    part = replace(whole, concepts=whole.concepts[:2])
    assert not to.verify(cube, replace(result, evidence=part))
