"""The ways of teaching a policy, by name."""

from collections.abc import Mapping

METHODS = ("exact", "greedy", "random", "all")
NAMED_METHODS = ("exact", "search")
"""What a named learner's lesson reports. The learner decides which."""
MODELLED_LEARNERS = ("max-margin", "nearest-neighbor")
ON_CONFLICT = ("error", "drop")


def needs_every_state(asked: Mapping[str, object]) -> str | None:
    """Which of these keywords of `teach`, if any, rules out teaching in chunks."""
    if asked["method"] in ("random", "all"):
        return f"the method {asked['method']!r}"
    if asked["on_conflict"] == "drop":
        return "dropping conflicts"
    names = "targets", "budget", "episodes", "constraints"
    given = (name for name in names if asked.get(name) is not None)
    return next(given, None)
