"""Every option of `teach`, alone and in pairs, against brute force."""

import json
import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import teachopt as to
from tests import linear_oracle as oracle
from tests.readers import optimum

COUNT = 6
OPTIONS = ["costs", "shown", "forbidden", "targets", "episodes"]
QUESTIONS = [*combinations(OPTIONS, 1), *combinations(OPTIONS, 2), tuple(OPTIONS)]


def question(seed, names):
    random = np.random.default_rng(seed)

    def some(size):
        return sorted(random.choice(COUNT, size, replace=False).tolist())

    values = {
        "costs": (random.integers(0, 9, COUNT) * random.choice([1, 0.3])).tolist(),
        "shown": some(1),
        "forbidden": some(1),
        "targets": some(random.integers(1, 4)),
        "episodes": [some(random.integers(1, 4)) for _ in range(5)],
    }
    instance = oracle.random_instance(
        seed, COUNT, int(random.integers(2, 4)), int(random.integers(2, 4))
    )
    return instance, {name: values[name] for name in names}


def valid_choices(instance, asked):
    """(cost, items) of every lesson that is allowed and teaches."""
    items = asked.get("episodes", [[state] for state in range(COUNT)])
    prices = [sum(asked["costs"][s] for s in item) if "costs" in asked else 1 for item in items]
    for chosen in oracle.subsets(range(len(items))):
        states = {state for item in chosen for state in items[item]}
        allowed = not states & set(asked.get("forbidden", ()))
        if allowed and oracle.teaches(
            instance, states | set(asked.get("shown", ())), asked.get("targets")
        ):
            yield sum(prices[item] for item in chosen), chosen


def determined(instance, states):
    return [oracle.teaches(instance, states, [state]) for state in range(COUNT)]


@pytest.mark.parametrize("names", QUESTIONS, ids="+".join)
@settings(max_examples=15)
@given(seed=oracle.seeds, presolve=st.booleans())
def test_the_cheapest_allowed_lesson(names, seed, presolve):
    instance, asked = question(seed, names)
    best = min((cost for cost, _ in valid_choices(instance, asked)), default=math.inf)
    lesson = to.teach(instance, presolve=presolve, **asked)
    assert lesson.lower_bound == pytest.approx(best)
    if best == math.inf:
        items = asked.get("episodes", [[state] for state in range(COUNT)])
        seen = {
            s for item in items if not set(item) & set(asked.get("forbidden", ())) for s in item
        }
        right = determined(instance, seen | set(asked.get("shown", ())))
        assert lesson.status == "infeasible"
        assert list(lesson.undetermined) == [
            s for s in asked.get("targets", range(COUNT)) if not right[s]
        ]
        assert to.verify(instance, lesson).proved
        return
    assert (lesson.status, lesson.cost) == ("optimal", pytest.approx(best))
    assert not set(lesson.states) & set(asked.get("shown", ()))
    for method in ("exact", "greedy", "random", "all"):
        other = to.teach(instance, method=method, **asked)
        assert other.lower_bound - 1e-9 <= best <= other.cost + 1e-9
        assert oracle.teaches(
            instance, {*other.states, *asked.get("shown", ())}, asked.get("targets")
        )
        assert to.verify(instance, other).valid
        assert to.verify(instance, other.states, **asked).valid


@pytest.mark.parametrize("names", [(), ("shown",), ("forbidden",), ("targets",)], ids="+".join)
@settings(max_examples=20)
@given(seed=oracle.seeds, budget=st.integers(0, 3), presolve=st.booleans())
def test_a_budget_determines_the_most(names, seed, budget, presolve):
    instance, asked = question(seed, names)
    targets, seen = asked.get("targets", range(COUNT)), asked.get("shown", [])

    def score(states):
        return sum(np.take(determined(instance, [*states, *seen]), targets))

    allowed = set(range(COUNT)) - set(asked.get("forbidden", ()))
    lesson = to.teach(instance, budget=budget, presolve=presolve, **asked)
    assert (lesson.status, sorted(lesson.order)) == ("optimal", list(lesson.states))
    assert (
        score(lesson.states)
        == lesson.most_determined
        == max(map(score, combinations(allowed, budget)))
    )
    assert lesson.determined.tolist() == determined(instance, [*lesson.states, *seen])
    assert lesson.curve == tuple(
        score(lesson.order[:k]) / len(targets) for k in range(1, budget + 1)
    )
    assert to.verify(instance, lesson).valid


def test_a_budget_without_a_proof_is_not_optimal():
    instance = oracle.random_instance(1, states=120, width=6, spread=20)
    for limit in (None, 0.5):
        lesson = to.teach(instance, budget=7, time_limit=limit)
        assert lesson.size <= 7 <= lesson.determined.sum() < lesson.most_determined
        assert (lesson.status, to.verify(instance, lesson).valid) == ("feasible", True)


def test_two_other_states_can_determine_a_target():
    vectors = [[1, 0], [0, 1], [1, 1], [1, -1]]
    instance = to.LinearInstance([[vector, [0, 0]] for vector in vectors], [0] * 4)
    assert to.teach(instance, targets=[2], costs=[1, 1, 5, 2]).states == (0, 1)
    assert to.teach(instance, targets=[]).size == 0


def test_scp41_with_its_costs(outside_data):
    sets, costs = oracle.read_set_cover(outside_data / "setcover" / "scp41.txt")
    lesson = to.teach(to.families.from_set_cover(sets), costs=costs)
    assert (lesson.cost, lesson.status) == (429, "optimal")


def test_episodes_follow_the_policy():
    maze = to.families.maze(4)
    episodes = to.rollouts(maze)
    assert [maze.states[state] for state in episodes[0]] == [
        "(0,0) facing north, goal (0,1)",
        "(0,0) facing east, goal (0,1)",
    ]
    # An episode makes runs of at most two lengths, and there are three.
    lesson = to.teach(maze, episodes="policy")
    assert (lesson.cost, lesson.status, to.verify(maze, lesson).valid) == (2, "optimal", True)
    assert set(lesson.states) == {state for index in lesson.episodes for state in episodes[index]}


@pytest.mark.parametrize(
    "names", [(), ("costs",), ("targets",), ("episodes",), ("shown", "forbidden")], ids="+".join
)
@settings(max_examples=15)
@given(seed=oracle.seeds)
@example(seed=1193)
def test_explanations(names, seed):
    instance, asked = question(seed, names)
    choices = {frozenset(items): cost for cost, items in valid_choices(instance, asked)}
    lesson = to.teach(instance, **asked)
    chosen = frozenset(lesson.states if lesson.episodes is None else lesson.episodes)
    for reason in to.explain(instance, lesson) if choices else ():
        rest = chosen - {reason.index}
        best = [items for items, cost in choices.items() if cost <= lesson.cost + 1e-9]
        assert reason.necessary == all(reason.index in items for items in best)
        assert set(reason.replacements) == {
            i for i in set(range(COUNT)) - chosen if rest | {i} in choices
        }
        seen = [
            s for i in rest for s in asked.get("episodes", np.arange(COUNT)[:, None])[i]
        ] + asked.get("shown", [])
        errs = [
            s
            for s in range(COUNT)
            if min(np.dot(oracle.differences_of(instance, [s]) or [reason.weights], reason.weights))
            <= 0
        ]
        counted = [s for s in errs if s in asked.get("targets", errs)]
        assert (list(reason.errs_in), set(errs) & set(seen)) == (counted, set())
        assert counted


@pytest.mark.parametrize(
    "names", [("costs", "shown"), ("episodes",), ("targets", "costs"), ("forbidden",)], ids="+".join
)
def test_exported_models(tmp_path, solver, names):
    instance, asked = next(
        q
        for q in (question(seed, names) for seed in range(99))
        if min((c for c, _ in valid_choices(*q)), default=0) > 1
    )
    model = to.build_model(instance, "hitting-set" if "targets" in asked else "set-cover", **asked)
    to.write_model(model, tmp_path / "a.lp")
    assert optimum(tmp_path / "a.lp", solver) == pytest.approx(
        min(valid_choices(instance, asked))[0]
    )


def test_the_exported_budget_model(tmp_path, solver):
    # One state of the tower determines its divisors; 6 has the most.
    to.write_model(
        to.build_model(to.families.polygon_tower(6), "budget-cover", budget=1), tmp_path / "a.lp"
    )
    assert optimum(tmp_path / "a.lp", solver) == pytest.approx(5 - 3)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"costs": [1, 2]}, "3 numbers, one for each state"),
        ({"costs": [1, -2, 1]}, "state 1 costs -2"),
        ({"costs": [1, 1, math.nan]}, "state 2 costs nan"),
        ({"shown": [3]}, "shown: 3 is not a state index"),
        ({"forbidden": [-1]}, "forbidden: -1"),
        ({"targets": "a"}, "targets must be a list"),
        ({"episodes": [[0], []]}, "episode 1 is empty"),
        ({"episodes": [0, 1]}, "episode 0 must be a list"),
        ({"episodes": "policy"}, "needs an instance with an MDP"),
        ({"budget": -1}, "budget"),
        ({"budget": 1, "costs": [1, 1, 1]}, "does not combine"),
        ({"budget": 1, "method": "all"}, "does not combine"),
    ],
)
def test_bad_constraints(asked, message):
    with pytest.raises(to.InputError, match=message):
        to.teach(to.families.polygon_tower(4), **asked)


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ({"forbidden": [2]}, "forbidden 4"),
        ({"budget": 1}, "budget is 1"),
        ({"episodes": [[0, 1], [2]]}, "3 outside any whole"),
    ],
)
def test_verify_holds_a_lesson_to_its_constraints(asked, reason):
    assert reason in to.verify(to.families.polygon_tower(4), [1, 2], **asked).reason


@pytest.mark.parametrize(
    ("flags", "code", "text"),
    [
        ("--costs 1,2.5,3", 0, "Cost: 5.5"),
        ("--shown 2 --explain", 0, "yes"),
        ("--forbidden 1", 1, "No allowed lesson determines: label 3 (index 1)"),
        ("--targets 0 --forbidden 0", 0, "    2       4"),
        ("--budget 1", 0, "States determined: 2"),
        ("--episodes 0,1/2/0", 0, "Episodes: 0, 1"),
    ],
)
def test_the_command_line(cli, tmp_path, flags, code, text):
    saved = tmp_path / "a.json"
    found, out, _ = cli("teach", "tower:4", *flags.split(), "-o", saved)
    assert (found, text in out, cli("verify", "tower:4", saved)[0]) == (code, True, 0)
    (document,) = json.loads(saved.read_text())
    assert {**document, **to.read(saved)[0].to_dict()} == document


def test_constraints_from_files(cli, tmp_path):
    (tmp_path / "costs.csv").write_text("costs\r\n1\r\n2\r\n4\r\n")
    (tmp_path / "episodes.json").write_text("[[0, 1],\n [2]]")
    out = cli(
        "teach",
        "tower:4",
        "--costs",
        tmp_path / "costs.csv",
        "--episodes",
        tmp_path / "episodes.json",
    )[1]
    assert "Cost: 7" in out
    assert "'x'" in cli("teach", "tower:4", "--shown", "1,x")[2]
    for text, message in [(",0\n0,1\n1,2\n", "one column"), ("0\n1\n1\n", "not a mask")]:
        (tmp_path / "targets.csv").write_text(text)
        assert message in cli("teach", "tower:4", "--targets", tmp_path / "targets.csv")[2]
