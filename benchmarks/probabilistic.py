"""The best learner with its check, and teaching a given learner."""

from functools import partial

import numpy as np
from measuring import Row, Timing, timed

import teachopt as to


def against_matching(elements: int, prior: str) -> Row:
    concepts = to.families.random_class(1000, elements)
    ours = timed(lambda: to.dimension(concepts, "wsctd++", prior=prior))
    matching = timed(lambda: to.dimension(concepts, "lbtd++").value)
    seconds = ours.answer.stats["seconds"]
    building, checking = seconds["learner"], seconds["check"]
    note = f"building the learner {building:.2g} s, checking it {checking:.2g} s"
    work = f"wsctd++ of {len(concepts)} x {elements}, {prior} prior"
    return Row(work, Timing(ours.seconds, ours.answer.value), "lbtd++ alone", matching, note)


def given_learner(replacement: bool) -> Row:
    ground = np.random.default_rng(0).dirichlet(np.ones(50), 200)
    learner = to.WSCLearner(ground, replacement=replacement)
    work = f"teach_learner, 200 x 50, {'with' if replacement else 'without'} replacement"
    return Row(work, timed(lambda: to.teach_learner(learner).value))


def floors() -> Row:
    """How often our q stays above the floors that the paper states for its own."""

    def count() -> str:
        found = {"wsctd+": [], "wsctd++": []}
        for seed in range(100):
            random = np.random.default_rng(seed)
            matrix = to.families.random_class(*random.integers(3, [40, 20]), seed=seed).matrix
            concepts = to.ConceptClass.from_matrix(matrix[matrix.any(axis=1)])
            for measure, results in found.items():
                results.append(
                    to.dimension(concepts, measure, prior="uniform").stats["above_floor"]
                )
        return ", ".join(f"{name} {sum(results)}" for name, results in found.items())

    return Row("classes of 100 whose q is above the floor", timed(count, budget=0.1))


CASES = {
    "wsctd-free": partial(against_matching, 30, "free"),
    "wsctd-uniform": partial(against_matching, 30, "uniform"),
    "learner-with": partial(given_learner, True),
    "learner-without": partial(given_learner, False),
    "floors": floors,
}
