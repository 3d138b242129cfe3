"""What earlier releases stored, turned into today's shape. No other module knows the old shapes.

A document arrives here unchecked. Whatever does not match an old shape is left as it is, for its
reader to accept or refuse.
"""

from teachopt.formats.documents import Document


def upgrade(document: Document) -> Document:
    """The document in the one shape that the reader of its kind declares."""
    match document:
        case {"kind": "lesson"}:
            return _with_every_key(document)
        case {"kind": "dimension", "measure": "btd"}:
            return _with_concepts_after_last_stage(document)
    return document


def _with_every_key(lesson: Document) -> Document:
    """The first release had no certificates, and a lesson for the family has no agreement."""
    lesson = {"certificate": None, **lesson}
    match lesson:
        case {"question": {"learner": _}}:
            return lesson
        case {"question": {"target": _}}:
            return {**lesson, "random_curve": []}
    return {**lesson, "agreement": None, "random_curve": []}


def _with_concepts_after_last_stage(dimension: Document) -> Document:
    """The first release counted the concepts left after the last stage, but listed those before it.

    The concepts that the stage taught are those whose witnesses are smaller than the lower bound.
    """
    match dimension:
        case {
            "evidence": {"kind": "stages", "summary": str(summary), "concepts": list(listed)},
            "lower_bound": int(bound),
            "teacher": dict(teacher),
            "labels": dict(labels),
        }:
            # A label may be a list, which no set can hold.
            taught = {
                repr(labels.get(key, key))
                for key, witness in teacher.items()
                if isinstance(witness, list) and len(witness) < bound
            }
            left = [concept for concept in listed if repr(concept) not in taught]
            if summary.startswith(f"{len(left)} concepts "):
                return {**dimension, "evidence": {**dimension["evidence"], "concepts": left}}
    return dimension
