"""Balbach's optimal teacher: the learner expects a smallest witness.

Shown s examples, the learner discards every concept that fewer would have taught. So a concept
needs the least s at which s examples tell it from all concepts that need s or more.
"""

from teachopt.concepts.answer import Answer, Question, Sample, starting_answer
from teachopt.concepts.partial_teacher import with_partial_teacher
from teachopt.concepts.samples import THOROUGH_STEPS
from teachopt.concepts.splitting import fallback_samples
from teachopt.concepts.stages import BY_MODEL, Stages
from teachopt.core.wording import count_of
from teachopt.results.dimension import Evidence


def balbach(question: Question) -> Answer:
    """Balbach's iteration has one fixed point, and going up by size reaches it in a single pass."""
    answer = starting_answer(question)
    if answer.untaught:
        return with_partial_teacher(question, answer)
    stages = Stages(question)
    size = question.least
    with question.run.stoppable():
        while stages.remaining and answer.lower < question.start_value:
            stage = _whole_stage(stages, size, question.run.presolve)
            left = [row for row in stages.remaining_rows() if row not in stage]
            if left:
                have = count_of(len(left), "concept still has", "concepts still have")
                evidence = Evidence(
                    "stages",
                    f"{have} a rival after every stage up to size {size}",
                    question.labels(left),
                    rests_on_solver=stages.used_solver,
                )
                answer.raise_bound(size + 1, evidence)
            # The learner reads the witness's size too.
            answer.samples.update(
                {c: question.padded(c, sample, size) for c, sample in stage.items()}
            )
            stages.remove(stage)
            size += 1
    answer.complete(question, fallback_samples)
    return answer


def _whole_stage(stages: Stages, size: int, presolve: bool) -> dict[int, Sample]:
    """Every concept that `size` examples tell from those that remain."""
    enumerated = dict(stages.teachable(size, THOROUGH_STEPS)) if presolve else {}
    return enumerated | dict(stages.teachable(size, BY_MODEL, skip=enumerated))
