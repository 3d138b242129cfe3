"""What `verify` makes of a lesson's claims, on cases worked by hand."""

import csv
import weakref
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import teachopt as to
from teachopt.core.status import Status
from teachopt.lessons.lesson import Certificate, Dropped, with_rays


def of_vectors(vectors, **labels):
    return to.LinearInstance([[v, [0] * len(v)] for v in vectors], [0] * len(vectors), **labels)


def certified(lesson, weights, prices, **changes):
    certificate = Certificate(np.array(weights, float), np.array(prices, float))
    return replace(lesson, certificate=certificate, **changes)


def in_chunks(instance, size=1):
    starts = range(0, len(instance.states), size)
    return to.ChunkedInstance(
        to.LinearInstance(instance.features[s : s + size], instance.policy[s : s + size])
        for s in starts
    )


FAN = np.array([[1, 1], [1, 0], [0, 1]])
WEIGHTS = [[-1, 2], [2, -1]]
# Each state shows two of three rays, so two are needed, and halves give only 1.5.
TRIANGLE = to.LinearInstance(
    [[[0, 0, 0], *-np.delete(np.eye(3, dtype=int), state, 0)] for state in range(3)], [0] * 3
)
AROUND = 1 - 2 * np.eye(3)


@pytest.mark.parametrize("scale", [1, 0.3, 10**17])
@pytest.mark.parametrize("form", [lambda instance: instance, in_chunks])
@pytest.mark.parametrize(
    ("weights", "prices", "fault"),
    [
        (WEIGHTS, [1, 1], None),
        (np.multiply(WEIGHTS, 8e307), [1, 1], None),
        (WEIGHTS, [1, np.nextafter(1, 2)], "state 2 costs less"),
        (WEIGHTS, [-1, 1], "negative"),
        (WEIGHTS, [np.inf, 1], "out of range"),
        (WEIGHTS, [1], "for each price"),
        ([[-1, 2], [2, 1]], [1, 1], "weight 1 of its certificate errs in no target"),
        ([[-1, 2], [-1, 3]], [1, 1], "state 1 costs less"),
        ([[-1, 2], [np.nan, 3]], [1, 1], "not finite"),
    ],
)
def test_certificates(scale, form, weights, prices, fault):
    instance = of_vectors(FAN * scale)
    verdict = to.verify(form(instance), certified(to.teach(instance), weights, prices))
    assert verdict.valid == verdict.proved == (fault is None)
    assert (fault or "plays the policy") in verdict.reason


def test_a_product_of_zero_is_decided_for_integers_and_open_for_floats():
    verdicts = [
        to.verify(instance, certified(to.teach(instance), [[0, 1], [1, 0]], [1, 1]))
        for instance in (of_vectors(FAN), of_vectors(FAN * 0.3))
    ]
    assert [(one.valid, one.proved) for one in verdicts] == [(True, True), (True, False)]
    assert "in doubt" in verdicts[1].reason


def test_prices_are_added_exactly():
    instance = of_vectors(FAN)
    lesson = to.teach(instance)
    # Ten of the float 0.1 exceed 1, though every way of adding them in floats hides it.
    assert not to.verify(instance, certified(lesson, WEIGHTS * 10, [0.1] * 20))
    assert to.verify(instance, certified(lesson, WEIGHTS * 8, [0.125] * 16)).proved


def test_a_certificate_answers_its_lessons_question():
    instance = of_vectors(FAN)
    after = to.teach(instance, shown=[1])
    assert to.verify(instance, certified(after, WEIGHTS[1:], [1])).proved
    assert "does not fit" in to.verify(instance, certified(after, WEIGHTS, [0, 1])).reason
    aimed = to.teach(instance, targets=[1])
    assert "no target" in to.verify(instance, certified(aimed, WEIGHTS[1:], [1])).reason
    bundled = to.teach(instance, episodes=[[1, 2], [0]])
    assert to.verify(instance, certified(bundled, WEIGHTS, [0.5, 0.5])).proved
    assert "episode 0 costs" in to.verify(instance, certified(bundled, WEIGHTS, [1, 1])).reason


def test_a_gap_is_the_solvers_word_and_only_after_a_search():
    assert to.verify(TRIANGLE, certified(to.teach(TRIANGLE), AROUND, [0.5] * 3)).proved
    lesson = certified(to.teach(TRIANGLE, costs=[2, 2, 2]), AROUND, [1] * 3)
    verdict = to.verify(TRIANGLE, lesson)
    assert (verdict.valid, verdict.proved) == (True, False)
    assert "less than 3, and the rest of its bound of 4 is the solver's word" in verdict.reason
    assert not to.verify(TRIANGLE, replace(lesson, method="greedy"))
    assert "no certificate" in to.verify(TRIANGLE, replace(lesson, certificate=None)).reason


def test_a_spare_demonstration_refutes_a_bound():
    everything = to.teach(TRIANGLE, method="all")
    forged = replace(everything, lower_bound=3, status=Status.OPTIMAL, certificate=None)
    assert "teaches without state 0" in to.verify(TRIANGLE, forged).reason


def test_whole_costs_are_exact():
    instance = of_vectors(FAN)
    lesson = replace(to.teach(instance, costs=[1, 2**53, 1]), certificate=None, lower_bound=0)
    lesson = replace(lesson, status=Status.FEASIBLE)
    assert to.verify(instance, replace(lesson, cost=2**53 + 1))
    assert not to.verify(instance, replace(lesson, cost=2**53))


def test_what_is_proved_outright():
    instance = of_vectors(FAN)
    for asked in ({"shown": [1, 2]}, {"budget": 2}, {"budget": 0}, {"forbidden": [1]}):
        assert to.verify(instance, to.teach(instance, **asked)).proved
    verdict = to.verify(instance, to.teach(instance, budget=1))
    assert (verdict.valid, verdict.proved, "search's word" in verdict.reason) == (True, False, True)
    assert "no lesson" in to.verify(instance, to.teach(instance, time_limit=0)).reason


@pytest.mark.parametrize("form", [lambda instance: instance, in_chunks])
def test_infeasibility_is_rechecked_without_its_list(form):
    instance = of_vectors(FAN)
    lesson = to.teach(instance, forbidden=[1])
    stopped = replace(lesson, undetermined={}, stats={**lesson.stats, "stopped": "time_limit"})
    assert to.verify(form(instance), stopped).proved
    assert not to.verify(form(instance), replace(stopped, question={"forbidden": (0,)}))
    assert not to.verify(form(instance), replace(lesson, undetermined={0: 0, 1: 1}))


def test_dropped_states():
    instance = of_vectors([[1], [1], [-1], [1]])
    lesson = to.teach(instance, on_conflict="drop", shown=[0], tolerance=1e-9)
    verdict = to.verify(instance, lesson)
    assert verdict.proved
    assert "tolerance 1e-09 and the dropped state [2] and the shown state [0]" in verdict.reason
    assert to.verify(instance, replace(lesson, dropped=Dropped((1, 2), (1, 2), 1)))
    assert not to.verify(instance, replace(lesson, dropped=Dropped((1, 2), (1, 2), 2)))
    everything = Dropped((0, 1, 2, 3), (0, 1, 2, 3), 1)
    assert "every state" in to.verify(instance, replace(lesson, dropped=everything)).reason


@pytest.mark.parametrize(
    ("rays", "fault"),
    [
        ([[1, 0], [0, 2]], "not a difference"),
        ([[1, 0], [1, 0]], "twice"),
        ([[1, 0], [1, 1]], "missing"),
        ([[1, 0], [0, 1], [1, 1]], "ray 2 is not extreme"),
    ],
)
@pytest.mark.parametrize("form", [lambda instance: instance, in_chunks])
def test_rays(rays, fault, form):
    instance = of_vectors(FAN)
    lesson = replace(to.teach(instance), stats={"rays": len(rays)})
    assert fault in to.verify(form(instance), with_rays(lesson, np.array(rays))).reason


def test_keywords_that_change_the_question():
    instance = of_vectors(FAN)
    lesson = certified(to.teach(instance), WEIGHTS, [1, 1])
    verdict = to.verify(instance, lesson, targets=[0])
    assert (verdict.valid, verdict.proved) == (True, False)
    assert to.verify(instance, lesson, shown=[]).proved
    assert not to.verify(instance, lesson, forbidden=[1])
    assert not to.verify(instance, replace(lesson, cost=5), targets=[0])
    assert not to.verify(instance, to.teach(instance, budget=1), targets=[0, 1, 2])


def test_labels_survive_files(tmp_path):
    labelled = of_vectors(FAN, states=[(0, "a"), frozenset({1}), 2.5], actions=[7, (8, 9)])
    to.write(to.teach(labelled), tmp_path / "a.json")
    assert to.verify(labelled, to.read(tmp_path / "a.json"))
    as_text = of_vectors(FAN, states=["0", "1", "2"], actions=["0", "1"])
    assert to.verify(as_text, to.teach(of_vectors(FAN)))
    assert not to.verify(as_text, to.read(tmp_path / "a.json"))


def test_chunks_are_built_twice_and_not_kept():
    built = []

    def build(slope):
        assert sum(chunk() is not None for chunk in built) <= 2
        chunk = of_vectors([[1, slope], [2, 2 * slope]])
        built.append(weakref.ref(chunk))
        return chunk

    chunked = to.ChunkedInstance([(2, partial(build, slope)) for slope in range(6)])
    assert to.verify(chunked, [1, 10])
    assert len(built) == 12
    verdict = to.verify(chunked, [1, 8])
    assert (verdict.counterexample.state, "in state 10 " in verdict.reason) == (10, True)
    with pytest.raises(to.InputError, match="every state at once"):
        to.verify(chunked, [1], budget=1)
    with pytest.raises(to.InputError, match="from 0 to 11"):
        to.verify(chunked, [12])


def test_the_command_line_verifies_in_chunks(cli, tmp_path, monkeypatch):
    saved = tmp_path / "a.json"
    to.write(to.teach(to.families.diamonds(3), costs=[0] * 124), saved)
    monkeypatch.setattr("teachopt.cli.sources._MOST_SLOTS_IN_MEMORY", 2)
    monkeypatch.setattr(to.families, "diamonds", None)
    code, out, _ = cli("verify", "diamonds:3", saved, "--format", "csv")
    header, row = csv.reader(out.splitlines())
    assert (code, header, row[-1].lower()) == (0, ["valid", "reason", "proved"], "true")
