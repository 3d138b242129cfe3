"""A SOURCE: a file, a family with its sizes, or an instance of the library."""

import os
import re
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import teachopt as to
from teachopt.cli.output import logs_as_notes

if TYPE_CHECKING:
    from teachopt.library.entry import Entry
    from teachopt.probabilistic.learner import ProbabilisticLearner

WholeInstance: TypeAlias = "to.LinearInstance | to.Pool | to.ConceptClass | ProbabilisticLearner"
Instance: TypeAlias = "WholeInstance | to.ChunkedInstance"


class Kind(NamedTuple):
    """A kind of instance: its name for `read`, its name in messages, and the command for it."""

    name: str
    noun: str
    command: str


POLICY = Kind("policy", "LinearInstance", "teach")
CONCEPTS = Kind("concepts", "ConceptClass", "dimension")
LEARNER = Kind("learner", "probabilistic learner", "teach-learner")


_MOST_SLOTS_IN_MEMORY = 8
# Flags that are False when they are not used. The others are None.
_SWITCHES = ("wide", "number_repeats", "pairs")
# One letter before a colon is a Windows drive.
_FAMILY_LIKE = re.compile(r"[A-Za-z][\w-]+:[^/\\]*")


def load(
    source: str,
    kind: Kind | None = None,
    merge_repeats: bool = False,
    *,
    table: Kind | None = None,
    **reading: Any,
) -> WholeInstance:
    """The instance that a source names. A file wins over a built-in source of the same name.

    It must be of this `kind`. With none, `table` may still say how to read a table.
    """
    # The families load SciPy, which --help must not wait for.
    from teachopt.families.table import FAMILIES

    looks_built_in = source in FAMILIES or _FAMILY_LIKE.fullmatch(source)
    instance: WholeInstance
    if looks_built_in and not os.path.exists(source):
        _refuse_reading_flags(source, reading)
        instance = built_in(source)
    else:
        with logs_as_notes(source):
            instance = _read_instance(source, kind or table, reading)
    found = _kind_of(instance)
    if kind is not None and found != kind:
        noun = "Pool" if isinstance(instance, to.Pool) else found.noun
        raise to.InputError(f"{source} is a {noun}; use: teachopt {found.command}")
    if merge_repeats and isinstance(instance, to.ConceptClass):
        return instance.merge_repeats()
    return instance


def load_for(formulation: str, source: str, **reading: Any) -> WholeInstance:
    """A table is read as what the formulation takes, so that an error names the right flags."""
    from teachopt.api.modelling import FORMULATIONS

    record = FORMULATIONS.get(formulation)
    takes_policy = record is not None and record.takes in (to.LinearInstance, to.Pool)
    return load(source, table=POLICY if takes_policy else None, **reading)


def built_in(source: str) -> WholeInstance:
    """An instance of the library, or of a family."""
    from teachopt.families.table import make_family

    return to.library.load(source) if _names_the_library(source) else make_family(source)


def library_entry(source: str) -> "Entry | None":
    """The entry that `load` would take this source for, if any."""
    from teachopt.library.entries import entry

    return entry(source) if _names_the_library(source) and not os.path.exists(source) else None


def _names_the_library(source: str) -> bool:
    from teachopt.library.entries import PREFIX

    return source.startswith(PREFIX)


def _refuse_reading_flags(source: str, reading: dict[str, Any]) -> None:
    what = "in the library" if _names_the_library(source) else "a family"
    for name, value in reading.items():
        is_unused = value is None or (name in _SWITCHES and value is False)
        if not is_unused:
            raise to.InputError(f"--{name.replace('_', '-')} is for files; {source} is {what}")


def _read_instance(path: str, kind: Kind | None, reading: dict[str, Any]) -> WholeInstance:
    from teachopt.extremal.found_class import FoundClass

    content: WholeInstance | to.Lesson | to.Dimension | FoundClass | list[object] = to.read(
        path, kind=kind.name if kind else None, **reading
    )
    if isinstance(content, list | to.Lesson | to.Dimension | FoundClass):
        raise to.InputError(f"{path} holds results; expected an instance")
    return content


def _kind_of(instance: WholeInstance) -> Kind:
    if isinstance(instance, to.LinearInstance | to.Pool):
        return POLICY
    if isinstance(instance, to.ConceptClass):
        return CONCEPTS
    return LEARNER


def chunked_family(source: str) -> "to.ChunkedInstance | None":
    """The source in chunks, if it is a family that would fill the memory."""
    found = re.fullmatch(r"diamonds:(\d{1,30})", source)
    if found is None or os.path.exists(source):
        return None
    slots = int(found[1])
    return to.families.diamonds_in_chunks(slots) if slots > _MOST_SLOTS_IN_MEMORY else None
