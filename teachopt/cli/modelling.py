"""The flags that say which model to build, for the commands that export, prove or read one."""

from typing import TYPE_CHECKING, Any

import click

import teachopt as to
from teachopt.cli import class_limits, options, question
from teachopt.cli.output import warnings_as_notes
from teachopt.cli.sources import WholeInstance, library_entry, load_for

if TYPE_CHECKING:
    from teachopt.models.parts import Model

own_flags = options.Flags(
    click.option(
        "--formulation",
        help="The model to build, from 'teachopt list formulations'. The library has defaults.",
    ),
    click.option(
        "--direction", type=int, help="For extreme-ray: the direction to test. Default: 0."
    ),
    click.option("--concept", help="The one concept to teach, where that applies."),
    click.option("--positive", is_flag=True, default=None, help="Show only positive examples."),
    click.option(
        "--multisets", is_flag=True, default=None, help="Show positive examples, and allow repeats."
    ),
    click.option("--max-size", type=int, help="Show at most this many examples for a concept."),
    options.mistakes,
    class_limits.flags,
    click.option(
        "--inductive",
        is_flag=True,
        default=None,
        help="For extremal-class: assume that no such class exists with one element fewer.",
    ),
)
flags = options.Flags(
    own_flags,
    options.empty_witness,
    options.beliefs,
    question.goal_flags,
    question.flags,
    options.tolerance,
    options.reading,
)


def built(source: str, values: dict[str, Any]) -> tuple[WholeInstance, "Model"]:
    """The instance and its model. This moves the `flags` out of a command's values."""
    taken = flags.take(values)
    formulation, reading = taken.pop("formulation"), options.reading.take(taken)
    limits = question.Asked(taken, reading)
    keywords = limits.given | class_limits.take_limits(taken)
    # Every flag that is left is an option of some formulation.
    keywords.update(options.given(**taken))
    entry = library_entry(source)
    if entry is not None and formulation in (None, entry.formulation):
        formulation, keywords = entry.formulation, {**entry.options, **keywords}
    if formulation is None:
        raise click.UsageError("Missing option '--formulation'. See: teachopt list formulations")
    with warnings_as_notes(source):
        instance = load_for(formulation, source, **reading)
    keywords |= limits.keywords(instance)
    if "concept" in keywords:
        keywords["concept"] = concept_named(keywords["concept"], instance)
    if formulation == "noisy-learner":
        keywords = question.with_prior(keywords)
    return instance, to.build_model(instance, formulation, **keywords)


def concept_named(text: str, instance: WholeInstance) -> object:
    """The label that is written this way. Failing that the text, for `build_model` to refuse."""
    if isinstance(instance, to.LinearInstance | to.Pool):
        return text
    return {str(label): label for label in instance.concepts}.get(text, text)
