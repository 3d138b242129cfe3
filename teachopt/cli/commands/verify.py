"""`teachopt verify`."""

import os
from typing import TYPE_CHECKING, Any

import click

import teachopt as to
from teachopt.cli import modelling, options, question
from teachopt.cli.output import Exit, note, report, warnings_as_notes
from teachopt.cli.sections import Command
from teachopt.cli.sources import POLICY, chunked_family, load
from teachopt.core.display import page_text
from teachopt.core.wording import cut_short

if TYPE_CHECKING:
    from teachopt.core.verdict import Verdict


@click.command(cls=Command)
@click.argument("source")
@click.argument("answer")
@click.option(
    "--measure", metavar="M", help="Check each concept's examples against this measure's rule."
)
@question.learner
@modelling.flags
@options.one_solver
@options.solving
@options.reporting
def verify(
    source: str,
    answer: str,
    style: str | None,
    output: str | None,
    **flags: Any,
) -> int:
    """Check a lesson, or any other saved result.

    ANSWER is a result saved with -o; or state indices such as 3,5,8, typed or in a file; or a JSON
    object from each concept to its examples. With --by-label, a list of states has their names.

    With --formulation, ANSWER is a solution file of HiGHS, CBC, SCIP or Gurobi. Give the flags with
    which the model was exported.
    """
    if flags["formulation"] is not None:
        return _verify_solution(source, answer, style, output, flags)
    for name, value in modelling.own_flags.take(flags).items():
        if value is not None and value is not False:
            raise click.UsageError(
                f"--{name.replace('_', '-')} is for a solution file; add --formulation"
            )
    reading = options.reading.take(flags)
    limits = question.Asked(flags, reading)
    keywords = options.take_solving(flags) | limits.given
    # Every flag that is left is a keyword of `to.verify`.
    keywords.update(options.given(**flags))
    may_chunk = _is_plain(keywords, reading) and not limits.needs_labels
    chunks = chunked_family(source) if may_chunk else None
    has_labels = limits.by_label and not _is_saved_result(answer)
    answers = [] if has_labels else _answers(answer)
    lessons = [a for a in answers if isinstance(a, to.Lesson) and "target" not in a.question]
    is_named = "learner" in keywords or any("learner" in one.question for one in lessons)
    if not is_named:
        question.require_no_goal(keywords)
    table = POLICY if "learner" in keywords or len(lessons) == len(answers) else None
    with warnings_as_notes(source):
        instance = chunks or load(source, table=table, **reading)
    keywords |= limits.keywords(instance)
    answers = [_labelled(answer, instance)] if has_labels else _for_instance(answers, instance.name)
    if chunks and any(map(_needs_every_state, answers)):
        instance = load(source, **reading)
    question.require_rows(instance, keywords.get("learner"))
    verdicts = [to.verify(instance, one, **keywords) for one in answers]
    rows = [
        {"valid": verdict.valid, "reason": verdict.reason, "proved": verdict.proved}
        for verdict in verdicts
    ]
    report(verdicts, rows, "".join(map(_verdict_text, verdicts)), style, output)
    if all(verdict.proved for verdict in verdicts):
        note(answer, "proved: every claim was rechecked by arithmetic alone")
    return Exit.ANSWERED if all(verdicts) else Exit.NO


def _verify_solution(
    source: str, path: str, style: str | None, output: str | None, flags: dict[str, Any]
) -> int:
    """The answer is checked as it is read, so it is the answer that is reported."""
    from teachopt.api.modelling import has_reading

    if flags["learner"] or flags["measure"]:
        raise click.UsageError("--formulation already says which learner or measure is meant")
    _, model = modelling.built(source, flags)
    found = to.read_answer(model, path)
    if not has_reading(model):
        raise to.InputError(f"{path} solves the model, but its point stands for no result to check")
    if found is None:
        note(
            path,
            "not valid: its point keeps the constraints of this relaxation, and does not teach",
        )
        return Exit.NO
    report([found], [found.summary()], f"valid: {page_text([found])}", style, output)
    return Exit.ANSWERED


def _is_plain(keywords: dict[str, Any], reading: dict[str, Any]) -> bool:
    """Whether chunks can serve these flags. Those for reading files are for `load` to refuse."""
    from teachopt.lessons.question import needs_every_state

    reads_a_file = any(value is not None and value is not False for value in reading.values())
    return not reads_a_file and not needs_every_state(keywords, "checked in chunks")


def _needs_every_state(answer: object) -> bool:
    from teachopt.lessons.question import needs_every_state

    if not isinstance(answer, to.Lesson):
        return False
    return needs_every_state({**answer.question, "dropped": answer.dropped}, "checked in chunks")


def _verdict_text(verdict: "Verdict") -> str:
    from teachopt.core.labels import printable
    from teachopt.lessons.lesson import ErringWeights

    text = f"{printable(verdict)}\n"
    if isinstance(verdict.counterexample, ErringWeights):
        weights = list(map(repr, verdict.counterexample.weights.tolist()))
        text += f"weights: [{cut_short(weights)}]\n"
    return text


def _answers(answer: str) -> list[Any]:
    """Results, lists of state indices, or teachers."""
    from teachopt.formats.answers import read_answers, typed_indices

    indices = None if os.path.exists(answer) else typed_indices(answer)
    return read_answers(answer) if indices is None else [indices]


def _is_saved_result(answer: str) -> bool:
    """Our own JSON or CSV, whose `states` are indices whatever the flags say."""
    from teachopt.formats.documents import looks_like_json

    text = question.text_of(answer) if os.path.exists(answer) else ""
    return looks_like_json(text) or text.startswith("source,method,")


def _labelled(answer: str, instance: object) -> list[int]:
    if not isinstance(instance, to.LinearInstance | to.Pool):
        raise to.InputError("--by-label is for states, and this source has none")
    return question.Listing("ANSWER", answer).labelled(question.StateFinder(instance.states))


def _for_instance(answers: list[Any], instance_name: str) -> list[Any]:
    """A file may hold the results for several sources."""
    results = [one for one in answers if isinstance(one, to.Lesson | to.Dimension)]
    return [result for result in results if result.name == instance_name] or answers
