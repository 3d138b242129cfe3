"""The teacher to give where a measure is infinite."""

from teachopt.concepts.answer import Answer, Question
from teachopt.concepts.samples import Samples


def with_partial_teacher(question: Question, answer: Answer) -> Answer:
    """Where the measure is infinite, still teach those concepts that can be singled out."""
    samples = Samples(question.matrix, question.positive)
    for concept in range(len(question.matrix)):
        if concept in answer.untaught:
            continue
        view = samples.view(concept)
        rivals = samples.others(concept)
        # Positive examples cannot rule out a larger concept, which need not be preferred.
        while (larger := view.inseparable(rivals)) is not None:
            rivals ^= 1 << larger
        answer.samples[concept] = question.padded(concept, view.greedy(rivals), question.least)
    return answer
