"""Bharti, Wright, Singla and Zhu (NeurIPS 2024)."""

import statistics
import timeit
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from report import NOT_GIVEN, Report

import teachopt as to

HEIGHTS = [3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 44]


def example_2(report: Report) -> None:
    """A reconstruction: the paper gives these six differences only as dots in a figure."""
    gaps = np.array([[[3, 1], [2, 2]], [[-2, 2], [1, 3]], [[6, 2], [-4, 4]]])
    features = np.concatenate([np.zeros((3, 1, 2)), -gaps], axis=1)
    instance = to.LinearInstance(features, [0, 0, 0], states="stu", actions="abc")
    sets = {"D": [0, 1, 2], "Dᵇ": [0], "D′": [0, 1], "D″": [2]}
    lesson = to.teach(instance)
    rows = [("Extreme rays", 2, len(lesson.rays)), ("Smallest lesson", 1, lesson.size)]
    with report.figure("example-2", len(sets)) as panels:
        for ax, (name, states) in zip(panels, sets.items(), strict=True):
            name = f"{name} = {{{', '.join(instance.states[state] for state in states)}}}"
            verdict = "teaches" if to.verify(instance, states) else "fails"
            rows.append((name, "fails" if name.startswith("Dᵇ") else "teaches", verdict))
            to.plots.cone(instance, states, ax=ax).set_title(f"{name} {verdict}")
    report.table("Example 2 and Figure 2 (reconstruction)", ["", "Paper", "Ours"], rows)


def against_baselines(
    report: Report, ax, title: str, family: Callable, stated: dict[int, object], trials: int
) -> None:
    """`stated` has the paper's lesson for each size."""
    rows, points = [], []
    for size, paper in stated.items():
        instance = family(size)
        greedy, exact, everything = (
            to.teach(instance, method=method).size for method in ("greedy", "exact", "all")
        )
        draws = [to.teach(instance, method="random", seed=s).stats["draws"] for s in range(trials)]
        mean, error = statistics.mean(draws), statistics.stdev(draws) / trials**0.5
        rows.append((size, paper, greedy, exact, f"{everything:,}", f"{mean:,.1f} ± {error:.1f}"))
        points.append((size, greedy, everything, *np.percentile(draws, [10, 50, 90])))
    header = ["n", "Paper's Greedy-TIE", "Greedy-TIE", "Smallest", "Teach-All", "Teach-Random"]
    report.table(title, header, rows)
    sizes, greedy, everything, low, median, high = np.array(points).T
    bars = median - low, high - median
    ax.plot(sizes, everything, "s--", color="#999999", label="Teach-All")
    ax.errorbar(sizes, median, bars, fmt="^:", color="#D55E00", capsize=3, label="Teach-Random")
    ax.plot(sizes, greedy, "o-", color="#0072B2", label="Greedy-TIE")
    ax.set(title=title, xlabel="n", ylabel="demonstrations", yscale="log", xticks=sizes)
    ax.legend()


def diamonds(report: Report, trials: int) -> None:
    boards, stated = to.families.diamonds(6), {**dict.fromkeys(range(2, 6), NOT_GIVEN), 6: 2}
    lesson = to.teach(boards, method="greedy")
    with report.figure("diamonds", 3) as (left, middle, right):
        to.plots.cone(boards, lesson, ax=left)
        to.plots.boards(boards, lesson, ax=middle)
        against_baselines(report, right, "Diamonds", to.families.diamonds, stated, trials)


def mazes(report: Report, trials: int) -> None:
    maze, sizes = to.families.maze(5), range(3, 8)
    with report.figure("mazes", 3) as (left, *others):
        to.plots.boards(maze, to.teach(maze, method="greedy"), ax=left)
        for ax, features in zip(others, ("local", "global"), strict=True):
            stated: dict[int, object] = dict.fromkeys(sizes, NOT_GIVEN)
            if features == "local":
                stated[5] = "5: each action once"
            family = partial(to.families.maze, features=features)
            against_baselines(report, ax, f"Maze, {features} features", family, stated, trials)


def divide_no_other(n: int) -> Sequence[int]:
    return [s for s in range(2, n + 1) if all(t % s for t in range(s + 1, n + 1))]


def tower(report: Report) -> None:
    towers = list(map(to.families.polygon_tower, HEIGHTS))
    smallest = [len(divide_no_other(n)) for n in HEIGHTS]
    found = [to.teach(one, method="greedy").size for one in towers]
    rows = [("Proposition 18, corrected", *smallest), ("Greedy-TIE", *found)]
    report.table("Polygon tower", ["n", *HEIGHTS], rows)
    slopes = [("Paper", 4.67)]
    with report.figure("tower", 3) as (left, middle, right):
        to.plots.cone(to.families.polygon_tower(6), ax=left)
        for name, style, presolve in [
            ("Ours, an LP a direction", "s--", False),
            ("Ours", "o-", True),
        ]:
            jobs = (partial(to.teach, one, method="greedy", presolve=presolve) for one in towers)
            seconds = [statistics.median(timeit.repeat(job, number=1, repeat=3)) for job in jobs]
            # As in the paper, the fit leaves out the first three heights.
            slope = np.polyfit(np.log(HEIGHTS[3:]), np.log(seconds[3:]), 1)[0]
            slopes.append((name, f"{slope:.2f}"))
            middle.loglog(HEIGHTS, seconds, style, label=f"{name}: slope {slope:.2f}")
        middle.set_xticks(HEIGHTS[::2], map(str, HEIGHTS[::2]))
        middle.set_xticks([], minor=True)
        middle.set(title="Time", xlabel="n", ylabel="seconds")
        right.plot(HEIGHTS, smallest, "s-", color="#E69F00", markersize=9, label="smallest")
        right.plot(HEIGHTS, found, "o:", color="#0072B2", markersize=4, label="Greedy-TIE")
        right.set(title="Size", xlabel="n", ylabel="demonstrations")
        middle.legend()
        right.legend()
    report.table("The tower's time", ["", "Slope of log time on log n"], slopes)


def trained_learners(report: Report) -> None:
    rows, learners = [], ("svm", "perceptron", "logistic")
    for instance, paper in [
        (to.families.maze(5), 0),
        (to.families.maze(5, features="global"), NOT_GIVEN),
        (to.families.diamonds(6), NOT_GIVEN),
    ]:
        lesson = to.teach(instance, method="greedy")
        risks = (to.train(instance, lesson, learner).value_risk for learner in learners)
        rows.append((instance.name, paper, *(f"{risk:g}" for risk in risks)))
    report.table("Risk after the lesson", ["", "Paper", "SVM", "Perceptron", "Logistic"], rows)
