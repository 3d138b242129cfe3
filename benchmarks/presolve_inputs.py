"""For each piece of presolve, the work that was found to need it most."""

from collections.abc import Callable
from functools import cache
from typing import Any

from covers import published
from generated import sparse_texts
from measuring import outside_data
from rays import cloud
from scipy import sparse

import teachopt as to
from teachopt.cli.sources import load

Job = Callable[[], object]


def _instance(source: str) -> Any:
    return load(
        str(outside_data(source)) if "/" in source else source,
        merge_repeats=source.endswith(".cxt"),
    )


@cache
def job_of(work: str) -> Job:
    """`work` is a task or a measure, a file or a family, and any options as name=value."""
    task, source, *settings = work.split()
    pairs = (setting.split("=") for setting in settings)
    options = {name: int(value) if value.isdigit() else value for name, value in pairs}
    if task == "cloud":
        vectors, _ = cloud(int(source))
        return lambda: len(to.extreme_rays(vectors))
    if task == "texts":
        texts = sparse_texts(int(source))
        return lambda: _summary(to.teach(texts))
    if task == "tabular":
        count = int(source)
        policy = [state % 4 for state in range(count)]
        table = to.LinearInstance(sparse.eye_array(4 * count, format="csr"), policy)
        return lambda: _summary(to.teach(table))
    if task == "cover":
        subsets, costs = published(source)
        cover = to.families.from_set_cover(subsets)
        return lambda: to.teach(cover, costs=costs).cost
    if task == "from_gymnasium":
        import gymnasium
        from gymnasium.envs.toy_text.frozen_lake import generate_random_map

        side = options.pop("side", None)
        lake = {"desc": generate_random_map(side, seed=0)} if side else {}
        world = gymnasium.make(source, **lake)
        return lambda: len(
            to.adapters.from_gymnasium(world, _one_hot(world), discount=0.95, **options).states
        )
    if task == "census":
        return lambda: len(to.census(int(source)))
    if task == "largest":
        limits = {source: options["limit"]}
        return lambda: to.find_class(options["points"], at_most=limits, size="largest").size
    instance = _instance(source)
    if task == "teaching_size":
        graph, nodes = to.consistency_graph(instance, 3), [("concept", c) for c in instance]
        return lambda: to.teaching_size(graph, nodes).value
    if "first" in options:
        first = slice(options.pop("first"))
        instance = to.LinearInstance(instance.features[first], instance.policy[first])
    if task == "teach":
        if "targets" in options:
            options["targets"] = range(options["targets"])
        return lambda: _summary(to.teach(instance, **options))
    if task == "realizable_part":
        return lambda: _dropped(to.realizable_part(instance, **options))
    if task == "teach_learner":
        rows = instance.matrix[instance.matrix.any(axis=1)].astype(float)
        learner = to.WSCLearner(rows, replacement=True)
        return lambda: to.teach_learner(learner, **options).value
    return lambda: to.dimension(instance, task, **options).value


def _one_hot(world: Any) -> Any:
    return sparse.eye_array(world.observation_space.n * world.action_space.n, format="csr")


def _dropped(part: Any) -> str:
    return f"{len(part.dropped)} dropped ({part.status})"


def _summary(lesson: to.Lesson) -> str:
    if lesson.determined is None:
        return f"{lesson.size} (at least {lesson.lower_bound})"
    return f"{lesson.determined.sum()} determined ({lesson.status})"


TRIALS = {
    "Least-squares weight": "realizable_part unrealizable/cliff_local.npz",
    "Sparse weight by descent": "texts 2000",
    "Realizability LP on a sample of rows": "teach maze-global:10",
    "Lone signs": "tabular 20000",
    "Dependent columns": "teach linear/digits_pca5_logreg.npz",
    "Coarse hulls": "cloud 5",
    "Qhull": "teach tower:500",
    "Polygon check": "teach tower:500",
    "Douglas-Rachford steps": "teach linear/digits_pca5_logreg.npz",
    "Projection": "teach linear/digits200_pca5_logreg.npz",
    "Wide sparse rays": "texts 2000",
    "Ray LP grown from the known rays": "teach linear/digits200_pca5_logreg.npz",
    "Cover LP before the integer model": "cover scp41",
    "Implication by projection": "teach linear/wine_std_logreg.npz budget=5",
    "Implication's shared supports": "teach linear/swissmetro_clogit_allavail.npz targets=2000",
    "Mending a hitting set": "teach linear/swissmetro_clogit_allavail.npz targets=5",
    "Counting bound, budget": "teach linear/taxi_cell_x_target.npz budget=10",
    "Swaps under a budget": "teach linear/taxi_path_actionbias.npz budget=5",
    "Policy iteration": "from_gymnasium FrozenLake-v1 side=100 ties=realizable",
    "First of the tied actions": "from_gymnasium FrozenLake-v1 side=100 ties=realizable",
    "Line searches among conflicts": "realizable_part unrealizable/taxi_manhattan.npz",
    "Enumeration of samples": "td-avg contexts/bob-ross.cxt",
    "Greedy samples": "td singletons-empty:1000",
    "Packing of rivals": "btd monomials:7",
    "Enumeration of shattered sets": "vcd contexts/guess_who.csv",
    "Counting bound, matching": "lbtd+ contexts/mushroom.cxt",
    "Augmenting paths": "lbtd+ contexts/bob-ross.cxt",
    "Counting bound, `nctd`": "nctd singletons:1200",
    "Counting bound, `nctd+`": "nctd+ singletons:1200",
    "Subconcept bound": "nctd+ balls-cycle:60",
    "Pair-weight bound": "nctd classes/warmuth_squared.csv",
    "Elimination of witnesses": "nctd+ contexts/animals_with_attributes.csv",
    "Non-clashing local search": "nctd contexts/animals_with_attributes.csv",
    "Nearest pairs first": "nctd+ balls-cycle:16",
    "Table of labellings": "xtd classes/warmuth_squared.csv",
    "Depth of a decision tree": "xtd parities:5",
    "Flow on a graph": "teaching_size contexts/guess_who.csv",
    "Folded models": "largest nctd points=7 limit=3",
    "Search on fewer points": "largest td points=6 limit=2",
    "Census by bits": "census 4",
    "Small multisets": "teach_learner contexts/animals_with_attributes.csv",
}
