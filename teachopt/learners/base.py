"""What the search and the proofs ask of a learner."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from teachopt.core.matrices import Floats, Indices
from teachopt.solvers.run import Run

TIE = 1e-12
"""Two distances or scores this close, relative to their size, may differ by round-off alone."""
TOO_THIN = "a margin is too thin for floats; standardizing the features would help"


class RefusalError(Exception):
    """The learner cannot be fitted on these rows."""


class UndecidedError(RefusalError):
    """The fit is in doubt, or too large, so these rows can be neither used nor ruled out."""


@dataclass(frozen=True)
class Cut:
    """A fact about every lesson: if it has all the `rivals` and none of the `helpers`, then the
    learner errs on at least `errors` of these `targets`."""

    helpers: Indices
    rivals: Indices
    targets: Indices
    errors: int = 1


class Learner(ABC):
    """One learner, on the rows of one instance.

    Attributes
    ----------
    text
        Its name in a saved lesson.
    unseen_classes
        How many classes it may get right with no example of them. None if there is no telling.
    fits_at_once
        How many fits the search proposes at a time, for an executor to share.
    """

    text: str
    unseen_classes: int | None = 0
    fits_at_once = 1
    method = "search"
    has_necessary_sets = False

    @abstractmethod
    def margins(self, seen: Indices) -> Floats:
        """Fit on these rows. For every row: positive if it is right, and more so if clearly."""

    @abstractmethod
    def effort(self, size: int) -> float:
        """What a fit on so many rows counts for, where the quickest counts for 1."""

    def fitting(self) -> AbstractContextManager[object]:
        """Settings of the whole process, which must hold while it is being fitted."""
        return nullcontext()

    def necessary_sets(self, seen: Indices, erring: Indices) -> Iterator[Cut]:
        """Cuts with no rivals, and none of these rows as a helper, if it finds any."""
        yield from ()

    def refusal_of(self, seen: Indices) -> str | None:
        try:
            self.margins(seen)
        except RefusalError as refusal:
            return str(refusal)
        return None

    def surely_refuses(self, seen: Indices, run: Run) -> bool:
        """Whether a proof may rest on its refusal of these rows. This may cost many fits."""
        return True

    def most_right(self, targets: Indices, run: Run) -> int:
        """A number of these targets that it never exceeds, whatever it is shown."""
        return len(targets)


class ModelledLearner(Learner):
    """A learner whose errors can be written as the rows of a Pyomo model.

    Attributes
    ----------
    has_weak_model
        Its rows may rule out little more than the lessons that they were made from.
    """

    formulation: str
    has_weak_model = False

    def first_cuts(self, targets: Indices) -> Iterator[Cut]:
        """Facts that are likely to be needed, to start a model with."""
        yield from ()

    @abstractmethod
    def cuts(self, seen: Indices, erring: Indices) -> Iterator[Cut]:
        """Facts that account for its errors on these targets, after it has seen these rows."""
