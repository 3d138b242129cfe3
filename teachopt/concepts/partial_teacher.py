"""The teacher to give where a measure is infinite."""

from teachopt.concepts.answer import Answer, Question, Sample
from teachopt.concepts.samples import Samples
from teachopt.core.pacing import paced


def with_partial_teacher(question: Question, answer: Answer) -> Answer:
    """Where the measure is infinite, still teach those concepts that can be singled out."""
    answer.complete(question, _greedy_samples)
    return answer


def _greedy_samples(question: Question, rows: list[int]) -> dict[int, Sample]:
    samples = Samples(question.matrix, question.positive)
    teacher = {}
    # The value is proved already, so a stop keeps whatever was taught by then.
    with question.run.stoppable():
        for concept in paced(rows, question.run.check):
            view = samples.view(concept)
            rivals = samples.others(concept)
            # Positive examples cannot rule out a larger concept, which need not be preferred.
            while (larger := view.inseparable(rivals)) is not None:
                rivals ^= 1 << larger
            teacher[concept] = question.padded(concept, view.greedy(rivals), question.least)
    return teacher
