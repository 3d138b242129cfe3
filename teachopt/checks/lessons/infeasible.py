"""The claim that no allowed lesson teaches. Showing all that is allowed is the test."""

import numpy as np

from teachopt.checks.containment import LENIENCE, STRICTNESS
from teachopt.checks.lessons.bounds import Standing
from teachopt.checks.lessons.contents import require_labels
from teachopt.checks.lessons.part import Part
from teachopt.checks.lessons.source import Chunks, Piece, Source, piece_of
from teachopt.core.matrices import Mask
from teachopt.core.verdict import FalseClaimError, require
from teachopt.problems.question import Question
from teachopt.results.lesson import Lesson


class InfeasibilityCheck:
    """Visit every part around `core`, then `finish`.

    Attributes
    ----------
    core
        Has the states that the lesson names, and enough allowed ones to determine all of those.
    """

    def __init__(self, source: Source, core: Part, lesson: Lesson, question: Question) -> None:
        self._question, self._listed = question, list(lesson.undetermined)
        self.core = self._spanning(source, core) if isinstance(source, Chunks) else core
        # A search that stopped, or that went in chunks, names only some of the states.
        self._lists_all = not lesson.stats.get("stopped") and "chunks" not in lesson.stats
        self._has_open_target = bool(self._listed)

        core = self.core
        require_labels(core, self._listed, list(lesson.undetermined.values()), "labels")
        listed = core.mask(self._listed)
        require(question.is_target(core.ids)[listed].all(), "an undetermined state is no target")
        if len(wrong := np.flatnonzero(core.determined(self._seen(core), listed, STRICTNESS))):
            name = core.instance.states[wrong[0]]
            raise FalseClaimError(f"the allowed states do determine state {name!r}")

    def visit(self, part: Part) -> None:
        seen = self._seen(part) & part.mask(self.core.ids)
        others = self._question.is_target(part.ids) & ~part.mask(self._listed)
        if not self._has_open_target:
            self._has_open_target = not part.teaches(seen, others & ~self._seen(part), STRICTNESS)
        if self._lists_all:
            missing = np.flatnonzero(others & ~part.determined(seen, others, LENIENCE))
            if len(missing):
                name = part.instance.states[missing[0]]
                raise FalseClaimError(f"state {name!r} is missing from its undetermined states")

    def finish(self) -> Standing:
        if self._has_open_target:
            return Standing(proved=True)
        has_own_constraints = bool(self._question.constraints)
        require(has_own_constraints, "it is called infeasible, yet the allowed states teach")
        return Standing(False, "that they allow no lesson is the solver's word")

    def _seen(self, part: Part) -> Mask:
        question = self._question
        return question.can_be_added(part.ids) | part.mask(question.shown)

    def _spanning(self, source: Chunks, core: Part) -> Part:
        kept = Piece(core.instance, core.ids)
        for piece in source.pieces():
            part = source.joined([kept, piece])
            allowed, is_kept = self._seen(part), part.mask(kept.ids)
            kept = piece_of(part, is_kept | part.spanning(allowed & is_kept, allowed))
        return source.joined([kept])
