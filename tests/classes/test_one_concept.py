"""Lessons for one concept, against learners that are run on every subset in exact fractions."""

import json
import math
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

import teachopt as to
from tests.linear_oracle import subsets

BY_HAND = to.ConceptClass({"target": [], "a": [0, 1, 4], "b": [2], "c": [1, 2, 3]}, domain=range(5))


def random_class(seed, count=6, width=7):
    random = np.random.default_rng(seed)
    matrix = random.random((count, width)) < random.uniform(0.1, 0.8, (count, 1))
    matrix[0] = False
    return to.ConceptClass.from_matrix(matrix ^ (random.random(width) < 0.5))


def expected_error(concepts, shown, noise, prior):
    differs = concepts.matrix != concepts.matrix[0]
    beliefs = [
        p * noise ** int(row[list(shown)].sum()) for p, row in zip(prior, differs, strict=True)
    ]
    errors = [Fraction(int(row.sum()), len(row)) for row in differs]
    return np.dot(beliefs, errors) / sum(beliefs)


def survives(concepts, shown, lost, flipped):
    """Whatever is lost or flipped, the target alone has the fewest disagreements."""
    for count, flips in product(range(lost + 1), range(flipped + 1)):
        for seen in combinations(shown, max(len(shown) - count, 0)):
            for wrong in combinations(seen, min(flips, len(seen))):
                labels = concepts.matrix[0, list(seen)] ^ np.isin(seen, wrong)
                disagreements = (concepts.matrix[:, list(seen)] != labels).sum(axis=1)
                if disagreements[0] >= disagreements[1:].min():
                    return False
    return True


@pytest.mark.parametrize(("lost", "flipped"), [(0, 0), (1, 0), (0, 1), (1, 1)])
@pytest.mark.parametrize("seed", range(10))
def test_lost_and_flipped_examples(seed, lost, flipped):
    concepts = random_class(seed, 4, 8)
    sizes = (len(s) for s in subsets(range(8)) if survives(concepts, s, lost, flipped))
    lesson = to.teach_concept(concepts, 0, lost=lost, flipped=flipped, presolve=seed % 2 == 0)
    assert lesson.lower_bound == next(sizes, math.inf)
    assert lesson.status == ("infeasible" if lesson.lower_bound == math.inf else "optimal")
    assert survives(concepts, lesson.states, lost, flipped) == (lesson.status == "optimal")


@pytest.mark.parametrize("seed", range(40))
def test_the_noisy_learner(seed):
    concepts, random = random_class(seed), np.random.default_rng(seed)
    noise, prior = Fraction(int(random.integers(1, 10)), 10), random.integers(1, 9, 6).tolist()
    errors = {shown: expected_error(concepts, shown, noise, prior) for shown in subsets(range(7))}
    least = min(errors.values())
    # A goal that some lesson meets exactly, or one that none meets.
    goal = sorted(errors.values())[random.integers(60)] if seed % 4 else least * Fraction(99, 100)
    asked = {"noise": float(noise), "error": float(goal), "prior": prior}
    lesson = to.teach_concept(concepts, 0, **asked, presolve=seed % 3 > 0)
    fewest = min((len(shown) for shown in errors if errors[shown] <= goal), default=math.inf)
    assert (lesson.lower_bound, lesson.status) == (fewest, "optimal" if seed % 4 else "infeasible")
    assert errors[lesson.states] <= max(goal, least)
    prefixes = (tuple(sorted(lesson.order[: k + 1])) for k in range(lesson.size))
    assert lesson.curve == pytest.approx([float(errors[prefix]) for prefix in prefixes])
    answer = to.solve_model(to.build_model(concepts, "noisy-learner", concept=0, **asked)).answer
    assert (answer.lower_bound, answer.status) == (fewest, lesson.status)


@pytest.mark.parametrize(("bits", "sizes"), [(3, [3, 4, 6, 7]), (4, [4, 5, 7, 8])])
def test_parities_give_the_shortest_linear_codes(bits, sizes):
    concepts = to.families.parities(bits)
    assert [to.teach_concept(concepts, "0" * bits, lost=k).size for k in range(4)] == sizes


def test_the_case_by_hand(solver):
    errors = [7 / 20, 4 / 15, 13 / 55, 1 / 5, 13 / 75, 1 / 7]
    for size, error in [*enumerate(errors), (2, 0.24)]:
        lesson = to.teach_concept(BY_HAND, "target", noise=0.5, error=error, solver=solver)
        assert (lesson.size, lesson.status) == (size, "optimal")
        assert lesson.agreement == pytest.approx(1 - errors[size])


def test_butterflies(outside_data):
    concepts = to.read(outside_data / "contexts" / "butterflies.csv")
    noises, errors = [7, 5, 5, 3, 3, 1, 1, 1, 7], [50, 50, 10, 50, 10, 50, 10, 1, 10]
    lessons = [
        to.teach_concept(concepts, "target", noise=noise / 10, error=error / 1000)
        for noise, error in zip(noises, errors, strict=True)
    ]
    assert [lesson.lower_bound for lesson in lessons] == [18, 9, 23, 6, 11, 3, 6, 12, math.inf]
    assert [lesson.status for lesson in lessons] == ["optimal"] * 8 + ["infeasible"]


def test_an_impossible_goal_says_why_and_how_close():
    text = str(to.teach_concept(BY_HAND, "target", noise=0.5, error=0.1))
    assert "reaches 0.1429, the least possible" in text
    assert "the nearest on 1 element: 'b'" in str(to.teach_concept(BY_HAND, "target", lost=1))
    twins = to.ConceptClass({"one": [1], "twin": [1]})
    assert to.teach_concept(twins, "one").undetermined == {1: "twin"}
    assert to.teach_concept(twins, "one", noise=0.5, error=0.01).size == 0


def test_a_stop_leaves_a_lesson_and_a_true_bound():
    lesson = to.teach_concept(to.families.parities(4), "0000", lost=3, time_limit=0)
    assert lesson.lower_bound <= 8 <= lesson.size
    assert (lesson.status, lesson.stats["stopped"]) == ("feasible", "time_limit")


def test_a_prior_goes_by_label():
    prior, asked = {"c": 1, "b": 1, "a": 9, "target": 2}, {"noise": 0.5, "error": 0.3}
    for given in (prior, pd.Series(prior), [2, 9, 1, 1]):
        lesson = to.teach_concept(BY_HAND, "target", prior=given, **asked)
        assert lesson.question["prior"] == (2, 9, 1, 1)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"noise": 0.5}, "needs the expected error"),
        ({"error": 0.1}, "give its noise"),
        ({"noise": 1, "error": 0.1}, "below 1"),
        ({"noise": 0.5, "error": 0}, "is a share"),
        ({"noise": 0.5, "error": 0.1, "lost": 1}, "different learners"),
        ({"noise": 0.5, "error": 0.1, "prior": [1, 1]}, "2 numbers, for 4"),
        ({"noise": 0.5, "error": 0.1, "prior": [0, 1, 1, 1]}, "give the target a share"),
        ({"lost": -1}, "whole number"),
    ],
)
def test_a_bad_goal_is_refused(keywords, message):
    with pytest.raises(to.InputError, match=message):
        to.teach_concept(BY_HAND, "target", **keywords)


@pytest.mark.parametrize("asked", [{}, {"lost": 1}, {"noise": 0.5, "error": 0.24}])
def test_a_saved_lesson_is_checked_whole(tmp_path, asked):
    lesson = to.teach_concept(BY_HAND, "target", **asked)
    to.write(lesson, tmp_path / "lesson.json")
    again = to.read(tmp_path / "lesson.json")
    assert (again.to_dict(), str(again)) == (lesson.to_dict(), str(lesson))
    assert to.verify(BY_HAND, again).valid
    assert again.to_frame().error.tolist() == list(lesson.curve)
    harder = {"error": 0.2} if "noise" in asked else {"lost": 1 - asked.get("lost", 0)}
    for change in (
        {"curve": (0.5,) * lesson.size},
        {"lower_bound": 4},
        {"agreement": 0.01},
        {"states": (0,), "order": (0,)},
        {"question": {**lesson.question, **harder}},
    ):
        assert not to.verify(BY_HAND, replace(lesson, **change)).valid


def test_the_command_saves_what_verify_checks(cli, tmp_path):
    source, saved = tmp_path / "class.csv", tmp_path / "lesson.json"
    to.write(BY_HAND, source)
    (tmp_path / "prior.csv").write_text('"1"\n' * 4)
    noisy = "--noise", 0.5, "--error", 0.24, "--prior", tmp_path / "prior.csv"
    code, text, _ = cli("teach-concept", source, "target", *noisy, "-o", saved)
    assert (code, json.loads(saved.read_text())[0]["size"], "0.2364" in text) == (0, 2, True)
    assert cli("verify", source, saved)[0] == 0
    assert "--lost is for a solution file" in cli("verify", source, saved, "--lost", 0)[2]
    assert cli("teach-concept", source, "target", "--flipped", 1)[0] == 1
    model = tmp_path / "noisy.lp"
    assert cli("export", source, "--formulation", "noisy-learner", *noisy, "-o", model)[0] == 0
