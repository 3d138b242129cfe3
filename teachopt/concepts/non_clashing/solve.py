"""Non-clashing teaching: bounds, then local search, then the model on the pairs that matter."""

from teachopt.concepts.answer import Answer, Question, starting_answer
from teachopt.concepts.non_clashing.bounds import raise_clash_bounds
from teachopt.concepts.non_clashing.elimination import raise_by_elimination
from teachopt.concepts.non_clashing.local_search import ClashSearch
from teachopt.concepts.non_clashing.pair_weights import raise_by_pair_weights
from teachopt.concepts.non_clashing.relaxation import close_by_model
from teachopt.concepts.partial_teacher import with_partial_teacher
from teachopt.concepts.splitting import tree_teacher
from teachopt.core.limits import MAX_PAIRED_CONCEPTS, require_within

# Tuning values for the long search: a concept gets so many steps for each concept of the class,
# up to a limit. A small class is settled sooner by the model than by a long search.
_STEPS_A_PAIR = 4
_MOST_STEPS_A_CONCEPT = 2_000
# The model's time grows faster than its variables, so a few concepts on many elements get more
# steps before it is tried.
_SQUARED_VARIABLES_A_STEP = 8
_MOST_LAST_STEPS = 100_000


def non_clashing(question: Question) -> Answer:
    answer = starting_answer(question)
    if answer.untaught:
        return with_partial_teacher(question, answer)
    run = question.run
    count = len(question.matrix)
    require_within(count, MAX_PAIRED_CONCEPTS, "concepts for non-clashing teaching")
    # Of any two concepts, the earlier one's witness rules out the later, so none clash.
    answer.complete(question, tree_teacher)
    if answer.untaught:
        return answer
    if question.start_value < answer.upper:
        answer.samples = dict(question.start)
    with run.stoppable():
        if run.presolve:
            _presolve(question, answer)
        with run.stage("model"):
            close_by_model(question, answer)
    return answer


def _presolve(question: Question, answer: Answer) -> None:
    """Cheap bounds and a short search, then dearer ones while the gap stays open."""
    run = question.run
    count = len(question.matrix)
    with run.stage("bounds"):
        raise_clash_bounds(question, answer)
    with run.stage("search"):
        unfinished = _descend(question, answer, steps=count)
    if answer.lower < answer.upper:
        with run.stage("bounds"):
            raise_by_pair_weights(question, answer)
    steps = count * min(_STEPS_A_PAIR * count, _MOST_STEPS_A_CONCEPT)
    with run.stage("search"):
        unfinished = _descend(question, answer, steps, search=unfinished)
    with run.stage("bounds"):
        raise_by_elimination(question, answer)
    variables = int(question.usable.sum())
    last_steps = min(variables**2 // _SQUARED_VARIABLES_A_STEP, _MOST_LAST_STEPS) - steps
    with run.stage("search"):
        _descend(question, answer, last_steps, search=unfinished)


def _descend(
    question: Question, answer: Answer, steps: int, search: ClashSearch | None = None
) -> ClashSearch | None:
    """Shrink the teacher while `steps` suffice; return the search that ran out of them."""
    while answer.lower < answer.upper:
        if search is None:
            search = ClashSearch(question, answer.samples, int(answer.upper) - 1)
        if not search.search(steps):
            return search
        # Trimming the teacher takes a while, and a stop must not lose it.
        answer.samples = search.teacher()
        answer.samples = search.lean_teacher(question.least)
        search = None
    return None
