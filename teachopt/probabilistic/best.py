"""The teaching dimension of the best learner: JDTD and WSCTD, as matchings."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from teachopt.classes.check.checkers import TeacherChecker
from teachopt.classes.check.claims import require_learner
from teachopt.classes.check.rules import MATCHING, SAMPLING, check_rule
from teachopt.classes.concept_class import ConceptClass, require_concepts
from teachopt.classes.dimension import Evidence
from teachopt.classes.examples import PRIORS, Examples
from teachopt.classes.matching import matching
from teachopt.classes.question import Answer, Measure, Question
from teachopt.classes.teacher import Teacher
from teachopt.classes.witnesses import Edges, Restriction
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError, LimitError
from teachopt.core.labels import listed
from teachopt.core.matrices import Floats, Indices, Mask, distinct_rows
from teachopt.core.pacing import SCORES_A_CHECK, Check, paced_chunks
from teachopt.core.verdict import checking_own_answer
from teachopt.probabilistic.joint import MatchingLearner
from teachopt.probabilistic.learner import ProbabilisticLearner, numbered
from teachopt.probabilistic.sampling import Ground, SamplingDistribution
from teachopt.probabilistic.wsc import WSCLearner, learner_of


def best_joint_distribution(question: Question) -> Answer:
    """JDTD: any distinct witnesses have a learner that they teach (Proposition 3)."""
    answer = matching(question)
    answer.asked = {"prior": question.prior}
    return answer


def best_sampling_learner(question: Question) -> Answer:
    """WSCTD: the same, among the witnesses that sampling can use."""
    restriction = restriction_for(question, question.prior)
    answer = matching(question, restriction)
    answer.asked = {"prior": question.prior}
    if restriction is not None and answer.evidence.kind == "hall-violator":
        answer.evidence = replace(answer.evidence, kind="restricted-hall-violator")
    give_longest_runs(question, answer)
    for rows, cause in _unteachable(question):
        labels = question.labels(rows)
        why = f"{listed(labels)} {cause}"
        answer.untaught.update(dict.fromkeys(rows, why))
        for row in rows:
            answer.samples.pop(row, None)
        answer.raise_bound(math.inf, Evidence("no-variety", why, labels))
    if question.run.stopped and not answer.untaught:
        # The quick teacher that a stop leaves takes no heed of those restrictions.
        is_usable = question.run.finish(partial(_obeys_sampling, question, answer))
        return answer if is_usable else answer.without_teacher()
    return answer


def _obeys_sampling(question: Question, answer: Answer) -> bool:
    check = question.run.check
    teacher = Teacher.of_columns(question.concepts, answer.samples, question.examples, check)
    return check_rule(teacher, SAMPLING, prior=question.prior) is None


def _with_learner(
    build: Callable[[Teacher], ProbabilisticLearner],
    question: Question,
    answer: Answer,
    check: Check,
) -> Answer:
    teacher = Teacher.of_columns(question.concepts, answer.samples, question.examples, check)
    learner = build(teacher)
    with checking_own_answer():
        require_learner(teacher, learner, question.prior)
    distribution = numbered(learner)
    counts = _against_floor(distribution) if isinstance(distribution, SamplingDistribution) else {}
    return replace(answer, learner=learner, counts=counts, asked={"prior": question.prior})


def _unteachable(question: Question) -> Iterator[tuple[list[int], str]]:
    """The concepts that no learner can be taught, whatever the matching gave them, and why."""
    for row in np.flatnonzero(~question.matrix.any(axis=1)).tolist():
        yield [row], "has no element to draw"
    for rows in _single_element_concepts(question).values():
        if len(rows) > 1:
            yield rows, "each hold just the same one element, so no draws can tell them apart"


def _single_element_concepts(question: Question) -> dict[int, list[int]]:
    """For each element x that has any, the rows that equal {x}. They matter only to multisets."""
    matrix = question.matrix
    is_single = (matrix.sum(axis=1) == 1) & (question.examples is Examples.MULTISETS)
    elements = np.flatnonzero(matrix[is_single].any(axis=0)).tolist()
    return {x: np.flatnonzero(is_single & matrix[:, x]).tolist() for x in elements}


def give_longest_runs(question: Question, answer: Answer) -> None:
    """Swap the multisets of a matching so that sampling can use them.

    A one-element concept explains every run of its element best, so it takes the longest.
    """
    samples = answer.samples
    for element, (single, *repeats) in _single_element_concepts(question).items():
        if not repeats and single in samples:
            runs = [row for row, sample in samples.items() if sample.count(element) == len(sample)]
            longest = max(runs, key=lambda row: len(samples[row]))
            samples[single], samples[longest] = samples[longest], samples[single]


def _against_floor(sampling: SamplingDistribution) -> dict[str, float | bool]:
    """The least q(c, x) above zero, beside the floor that the paper states for its own q."""
    ground = sampling.ground
    matrix = sampling.support.matrix
    concepts, elements = matrix.shape
    logs = np.where(matrix, ground.log_shares + ground.log_masses[:, None], np.inf)
    row, column = divmod(int(logs.argmin()), elements)
    least = ground.prior(row) * ground.share(row, column)
    floor = Fraction(1, (concepts * elements) ** 2 if sampling.replacement else concepts**3)
    return {"least_probability": float(least), "floor": float(floor), "above_floor": least > floor}


# --------------------------------------------------------------------------------------------------
# The witnesses that sampling cannot use. docs/wsctd.md says why.

# The number of a concept that has more elements than any witness.
_TOO_LARGE = -1


def restriction_for(question: Question, prior: str) -> Restriction | None:
    """The row of the table in docs/wsctd.md. A lone concept has no rival, so its prior is free."""
    uniform = prior == "uniform" and len(question.matrix) > 1
    if question.examples is Examples.MULTISETS:
        return Restriction(_in_lowest_terms, lowest_terms=True) if uniform else None
    if uniform:
        return Restriction(partial(_equals_no_other_concept, question.matrix))
    if not question.empty_witness:
        return None
    return Restriction(
        partial(_empty_only_if_large, question.matrix),
        exclusive=partial(_empty_or_own_set, question.matrix),
    )


def _in_lowest_terms(edges: Edges) -> Mask:
    """The counts have no common divisor exactly when the places where the runs end have none."""
    is_example = edges.examples != 0
    ends_a_run = is_example & (np.diff(edges.examples, axis=1, append=0) != 0)
    ends = np.where(ends_a_run, np.cumsum(is_example, axis=1), 0)
    return np.asarray(np.gcd.reduce(ends, axis=1, initial=0) == 1)


def _equals_no_other_concept(matrix: Mask, edges: Edges) -> Mask:
    """The witness is not empty, and no concept but its holder is that very set."""
    witness_ids, concept_ids = _set_ids(matrix, edges)
    id_count = int(witness_ids.max(initial=0)) + 1
    concepts_with_id = np.bincount(concept_ids[concept_ids != _TOO_LARGE], minlength=id_count)
    equal_concepts = concepts_with_id[witness_ids]
    equals_holder = concept_ids[edges.concept] == witness_ids
    equals_no_other = np.where(equals_holder, equal_concepts == 1, equal_concepts == 0)
    return np.asarray((edges.sizes > 0) & equals_no_other)


def _empty_only_if_large(matrix: Mask, edges: Edges) -> Mask:
    """A holder of ∅ that is small enough to be a witness would use up that witness too."""
    largest_witness = edges.examples.shape[1]
    holder_is_large = matrix.sum(axis=1)[edges.concept] > largest_witness
    return np.asarray((edges.sizes > 0) | holder_is_large)


def _empty_or_own_set(matrix: Mask, edges: Edges) -> list[Indices]:
    """The same rule for the model, where the size is not yet known.

    Each group is a concept's edge to ∅, with every edge to the set that the concept equals.
    """
    witness_ids, concept_ids = _set_ids(matrix, edges)
    groups = []
    for to_empty in np.flatnonzero(edges.sizes == 0):
        to_own_set = np.flatnonzero(witness_ids == concept_ids[edges.concept[to_empty]])
        group = np.union1d([to_empty], to_own_set)
        if len(group) > 1:
            groups.append(group)
    return groups


def _set_ids(matrix: Mask, edges: Edges) -> tuple[Indices, Indices]:
    """A number for each edge's witness, and one for each concept. Equal sets get equal numbers."""
    edge_count, width = edges.examples.shape
    small = np.flatnonzero(matrix.sum(axis=1) <= width)
    # Written as `Edges.examples` are: counted from 1 and sorted, after zeros that pad them.
    elements = np.where(matrix[small], np.arange(1, matrix.shape[1] + 1), 0)
    padded = np.sort(np.pad(elements, ((0, 0), (width, 0))), axis=1)
    as_witnesses = padded[:, padded.shape[1] - width :]
    _, ids = distinct_rows(np.vstack([edges.examples, as_witnesses]))
    concept_ids = np.full(len(matrix), _TOO_LARGE)
    concept_ids[small] = ids[edge_count:]
    return ids[:edge_count], concept_ids


# --------------------------------------------------------------------------------------------------
# A ground distribution under which a given teacher teaches. docs/wsctd.md gives the proofs.
#
# Each concept puts nearly all of its probability on its own witness. How nearly is found by
# halving, with a trial of the learner at each step, so that the small probabilities stay large.

# Every ground is tried on the whole teacher, so these constants decide only whether one is found.
# Where to give up. A tuning value: a loss of 2^−43 is 9 bits above the spacing of floats near 1.
_HALVINGS = range(1, 44)
# Shares are rounded to a grid this many bits finer than the loss. A tuning value.
_GUARD_BITS = 16
# A row's weights sum to about the grid, and must fit in 64-bit integers.
_FINEST_GRID = 2**56
# Keeps a prior from overflowing while the losses are still large. A tuning value.
_LARGEST_LOG_PRIOR = 30
# How many concepts are tried before all of them are. A tuning value.
_QUICK_TRIAL = 24


def sampling_learner(teacher: Teacher) -> WSCLearner:
    """For a teacher that has passed its measure's rule. The prior is uniform if that can teach."""
    matrix = teacher.concepts.matrix
    counts = np.zeros(matrix.shape, np.int64)
    for row, shown in teacher.items():
        for (column, _), count in shown.items():
            counts[row, column] = count
    replacement = teacher.examples is Examples.MULTISETS
    grounds = _with_replacement if replacement else _without_replacement
    every_row = sorted(teacher.shown)
    failed = every_row
    for ground in grounds(matrix, counts):
        teacher.check()
        sampling = SamplingDistribution(ground, teacher.concepts, replacement=replacement)
        # Those who failed last time will most likely fail again.
        failed = _untaught(sampling, teacher, failed[:_QUICK_TRIAL])
        if not failed:
            failed = _untaught(sampling, teacher, every_row)
        if not failed:
            return learner_of(sampling)
    raise LimitError("these witnesses are too long, or too alike, to build a learner for")


def _untaught(sampling: SamplingDistribution, teacher: Teacher, rows: list[int]) -> list[int]:
    """Rows that are not the guess on their own witness: all, or enough for a quick trial."""
    failed = []
    for chunk in paced_chunks(rows, teacher.check, SCORES_A_CHECK // len(teacher.concepts)):
        guesses = sampling.guesses([teacher.shown[row] for row in chunk])
        failed += [row for row, guess in zip(chunk, guesses, strict=True) if guess != row]
        if len(failed) >= _QUICK_TRIAL:
            break
    return failed


def _without_replacement(matrix: Mask, counts: Indices) -> Iterator[Ground]:
    """The witness's elements weigh 2, then 4, 8…, and the concept's others 1."""
    in_witness = counts > 0
    levels = _prior_levels(matrix, in_witness)
    # The priors lie between 1 and 3/2, and so differ by less than the factor 2 of the proof.
    denominator = 2 * max(levels) + 1
    mass_at = {level: 1 + Fraction(level, denominator) for level in set(levels)}
    masses = [mass_at[level] for level in levels]
    light = matrix.astype(np.int64)
    for halvings in _HALVINGS:
        yield Ground(np.where(in_witness, 2**halvings, light), masses)


def _prior_levels(matrix: Mask, in_witness: Mask) -> list[int]:
    """A rank for each concept's prior, from 0.

    A concept that equals a witness has likelihood 1 on it, so the holder needs a larger prior.
    The holder of ∅ needs the largest of all.
    """
    equal_to = defaultdict(list)
    for row, elements in enumerate(matrix):
        equal_to[elements.tobytes()].append(row)
    sizes = matrix.sum(axis=1)
    shows_whole_set = in_witness.sum(axis=1) == sizes
    levels = [0] * len(matrix)
    # By size, and within a size those that show their whole set last: each after all it must beat.
    for row in np.lexsort((shows_whole_set, sizes)).tolist():
        beaten = [other for other in equal_to.get(in_witness[row].tobytes(), ()) if other != row]
        levels[row] = max((levels[other] + 1 for other in beaten), default=0)
    if len(matrix) > 1:
        for row in np.flatnonzero(~in_witness.any(axis=1)).tolist():
            levels[row] = max(levels) + 1
    return levels


def _with_replacement(matrix: Mask, counts: Indices) -> Iterator[Ground]:
    """Near the witness's frequencies. Among multiples, the shorter is further off and likelier.

    A concept's *loss* is the log-likelihood that it gives up on each example of its witness, by
    not drawing in just the witness's frequencies.
    """
    sizes = counts.sum(axis=1)
    frequencies = counts / np.maximum(sizes, 1)[:, None]
    chains = _chains_of_multiples(counts)
    relative_losses = np.ones(len(matrix))
    for chain in chains:
        relative_losses[chain] = np.arange(1, len(chain) + 1) / len(chain)
    unshown = matrix & (counts == 0)
    has_unshown = unshown.any(axis=1)
    evenly_unshown = unshown / np.maximum(unshown.sum(axis=1), 1)[:, None]
    for halvings in _HALVINGS:
        losses = relative_losses / 2**halvings
        mixed = frequencies + losses[:, None] * (evenly_unshown - frequencies)
        shares = np.where(has_unshown[:, None], mixed, frequencies)
        log_priors = np.zeros(len(matrix))
        for chain in chains:
            for row in chain:
                if not has_unshown[row]:
                    _tilt(shares[row], losses[row])
            rises = _log_prior_rises(shares[chain], frequencies[chain[0]], sizes[chain])
            log_priors[chain[1:]] = np.cumsum(rises)
        for row in np.flatnonzero(sizes == 0).tolist():
            shares[row] = _unlike_any_witness(matrix[row], int(sizes.max()))
            if len(matrix) > 1:
                log_priors[row] = log_priors.max() + losses[row] / 2
        yield _on_grid(shares, matrix, log_priors, halvings)


def _unlike_any_witness(elements: Mask, longest: int) -> Floats:
    """Shares for the holder of ∅: even, but with one element rarer than one example in `longest`.

    They stay put as the losses shrink, so that its larger prior wins on no other witness.
    """
    weights = elements.astype(float)
    weights[elements.argmax()] = 1 / (longest + 1)
    return np.asarray(weights / weights.sum())


def _chains_of_multiples(counts: Indices) -> list[list[int]]:
    """The groups of two or more rows whose witnesses have the same frequencies, longest first."""
    divisors = np.maximum(np.gcd.reduce(counts, axis=1), 1)
    lowest_terms = counts // divisors[:, None]
    chains = defaultdict(list)
    for row in np.argsort(-counts.sum(axis=1), kind="stable").tolist():
        chains[lowest_terms[row].tobytes()].append(row)
    return [chain for chain in chains.values() if len(chain) > 1]


def _log_prior_rises(shares: Floats, frequencies: Floats, sizes: Indices) -> Floats:
    """From each holder in a chain to the next, so that they tie halfway between their sizes."""
    used = frequencies > 0
    losses = -np.log(shares[:, used] / frequencies[used]) @ frequencies[used]
    return np.asarray(np.diff(losses) * (sizes[1:] + sizes[:-1]) / 2)


def _tilt(shares: Floats, loss: float) -> None:
    """Move probability between two elements, to lose about `loss` in log-likelihood an example."""
    held = np.flatnonzero(shares)
    if len(held) < 2:
        return
    one, other = held[:2]
    # To second order, moving m between the shares a and b loses m²·(1/a + 1/b)/2.
    wanted = math.sqrt(2 * loss / (1 / shares[one] + 1 / shares[other]))
    moved = min(wanted, shares[other] / 2)
    shares[one] += moved
    shares[other] -= moved


def _on_grid(shares: Floats, matrix: Mask, log_priors: Floats, halvings: int) -> Ground:
    """Exact numbers, no longer than the construction's fineness needs."""
    grid = min(_FINEST_GRID, 2 ** (halvings + _GUARD_BITS))
    weights = np.rint(shares * grid).astype(np.int64)
    # No element of a concept may be rounded away.
    weights[matrix & (weights == 0)] = 1
    mass_at = {
        log_prior: Fraction(round(math.exp(min(log_prior, _LARGEST_LOG_PRIOR)) * grid), grid)
        for log_prior in set(log_priors.tolist())
    }
    return Ground(weights, [mass_at[log_prior] for log_prior in log_priors.tolist()])


# --------------------------------------------------------------------------------------------------
# The probabilistic learner that a given teacher teaches.


def learner_for(
    concepts: ConceptClass, teacher: object, measure: str, *, prior: str = "free"
) -> ProbabilisticLearner:
    """Build a learner that this teacher teaches. Its prior is uniform whenever that is possible.

    Parameters
    ----------
    teacher
        A `Dimension`, or a mapping from each concept to its positive examples.
    measure
        "jdtd+" or "jdtd++" for any distinct witnesses (Proposition 3). "wsctd+" for sampling
        without replacement, which every non-clashing teacher allows (Proposition 6). "wsctd++"
        for sampling with replacement, which any distinct sets allow (Proposition 8).
    prior
        With "uniform", refuse a teacher that needs another prior, such as one that shows nothing.

    Examples
    --------
    >>> ring = ConceptClass({"a": {1, 2}, "b": {2, 3}, "c": {3, 1}})
    >>> learner_for(ring, {"a": [1], "b": [2], "c": [3]}, "wsctd+").guess([3])
    'c'
    """
    require_concepts(concepts, "learner_for")
    record = MEASURES[one_of(measure, MEASURES, "probabilistic measure")]
    given = Teacher(concepts, teacher, record.examples)
    is_joint = record.algorithm is best_joint_distribution
    rule = MATCHING if is_joint else SAMPLING
    fault = check_rule(given, rule, prior=one_of(prior, PRIORS, "prior"), complete=True)
    if fault is not None:
        raise InputError(f"no such learner exists: {fault.reason}")
    return MatchingLearner(given) if is_joint else sampling_learner(given)


_joint_measure = partial(
    Measure,
    algorithm=best_joint_distribution,
    checker=TeacherChecker(MATCHING),
    formulation="saturating-matching",
    learner=partial(_with_learner, MatchingLearner),
    in_profile=False,
)
_sampling_measure = partial(
    Measure,
    algorithm=best_sampling_learner,
    checker=TeacherChecker(SAMPLING),
    formulation="sampling-matching",
    learner=partial(_with_learner, sampling_learner),
    in_profile=False,
)
_RECORDS = (
    _joint_measure("jdtd+", Examples.SETS, summary="the best joint distribution; equal to lbtd+"),
    _joint_measure("jdtd++", Examples.MULTISETS, summary="jdtd with multisets; equal to lbtd++"),
    _sampling_measure(
        "wsctd+", Examples.SETS, summary="the best learner that draws without replacement"
    ),
    _sampling_measure(
        "wsctd++", Examples.MULTISETS, summary="the best learner that draws with replacement"
    ),
)
MEASURES = {record.name: record for record in _RECORDS}
