"""The extended teaching dimension as a complete Pyomo model, with its names explained."""

from teachopt.concepts.answer import MERGE_REMEDY
from teachopt.concepts.extended.table import MOST_ELEMENTS, minimal_samples
from teachopt.concepts.formulations import ClassSource
from teachopt.core.errors import InputError
from teachopt.core.limits import MAX_MODEL_SIZE, require_within
from teachopt.core.pacing import never_stop
from teachopt.core.wording import count_of
from teachopt.models import labellings
from teachopt.models.origin import with_source
from teachopt.models.parts import Model, with_legend
from teachopt.problems.concept_class import ConceptClass


def hard_labelling(concepts: ConceptClass) -> Model:
    require_within(len(concepts.domain), MOST_ELEMENTS, "elements for the complete model of xtd")
    if not concepts.domain:
        raise InputError("a class with no elements has no labelling to choose")
    if len(concepts.merge_repeats()) < len(concepts):
        raise InputError(f"xtd is infinite, since two concepts are equal; {MERGE_REMEDY}")
    samples = minimal_samples(concepts.matrix, never_stop)
    require_within(samples.size, MAX_MODEL_SIZE, "nonzeros in the model")
    model = labellings.hard_labelling(samples == 1, samples == 0)
    return with_legend(
        with_source(model, ClassSource(concepts, "xtd")),
        label=lambda element: f"the labelling holds {concepts.domain[element]!r}",
        exceeds=lambda size: f"it needs more than {count_of(size, 'example')}",
    )
