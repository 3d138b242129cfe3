"""An order to show a lesson in, and how the learner fares along it and on random picks."""

from collections.abc import Iterator

import numpy as np

from teachopt.learners.task import Rows
from teachopt.learners.trials import Judge, Trial

# The fits that ordering may take, beyond one for each row. A tuning value.
_ORDERING_FITS = 150
RANDOM_PICKS = 20
"""The mean at the lesson's own size is over this many. Smaller sizes have half as many."""
_MOST_RANDOM_SIZES = 8


def in_useful_order(judge: Judge, rows: Rows) -> tuple[list[int], list[int]]:
    """Each next row helps most, of those tried. Also gives the targets right after each."""
    task, run = judge.task, judge.run
    order: list[int] = []
    right: list[int] = []
    latest = Trial(())
    while len(order) < len(rows):
        waiting = np.setdiff1d(rows, order)
        classmates_seen = task.counts(task.seen(order))[task.class_of[waiting]]
        margins = np.zeros(len(waiting)) if latest.margins is None else latest.margins[waiting]
        # Half the time that is left goes to this, if that is too little.
        affordable = run.remaining / 2 / judge.seconds_a_fit / len(waiting)
        tried = int(max(1, min(_ORDERING_FITS // len(rows), affordable)))
        candidates = waiting[np.lexsort((margins, classmates_seen))][:tried].tolist()
        trials = list(judge.trials([tuple(sorted((*order, row))) for row in candidates]))
        place = max(range(len(trials)), key=lambda at: (trials[at].right, trials[at].score))
        latest = trials[place]
        order.append(candidates[place])
        right.append(latest.right)
    return order, right


def random_curve(judge: Judge, size: int) -> Iterator[tuple[int, float]]:
    """Sizes up to this one, which comes first, each with its mean agreement.

    A pick is any allowed rows. One that the learner refuses does not count against the mean.
    """
    task = judge.task
    random = np.random.default_rng(judge.run.seed)
    sizes = np.unique(np.linspace(min(size, 1), size, _MOST_RANDOM_SIZES).round().astype(int))
    for count in sizes[::-1].tolist():
        picks = [
            tuple(sorted(random.choice(task.allowed, count, replace=False).tolist()))
            for _ in range(RANDOM_PICKS if count == size else RANDOM_PICKS // 2)
        ]
        trials = judge.trials(picks)
        shares = [task.share(trial.right) for trial in trials if trial.margins is not None]
        yield count, float(np.mean(shares)) if shares else task.share(0)
