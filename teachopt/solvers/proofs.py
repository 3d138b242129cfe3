"""A proof of an optimum that any DRAT checker can recheck: the clauses, and their refutation."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from teachopt.core.errors import InputError, SolverError
from teachopt.core.files import PathLike, as_path, replacing, require_writable
from teachopt.core.labels import printable
from teachopt.core.status import Status
from teachopt.models.legend import meaning_of
from teachopt.models.parts import Model, sole_objective
from teachopt.solvers.cadical import Cadical
from teachopt.solvers.clauses import SOLVER, Formula, Objective
from teachopt.solvers.compiled import compile_users_model, variables_of
from teachopt.solvers.export import problem_name
from teachopt.solvers.run import Run
from teachopt.solvers.solution import Solution
from teachopt.solvers.solver import usable_solver

_SUFFIXES = (".cnf", ".drat")
# Checkers have small buffers even for comments.
_LONGEST_COMMENT = 200


def proof_paths(name: PathLike) -> list[Path]:
    """Of the clauses and of the proof. The name may end in the suffix of either."""
    path = as_path(name)
    stem = path.stem if path.suffix.lower() in _SUFFIXES else path.name
    if not stem:
        raise InputError(f"a proof needs a name, such as stn27; got {str(name)!r}")
    return [path.with_name(stem + suffix) for suffix in _SUFFIXES]


class Claim:
    """A model's clauses. A model that has none is refused here, before anything is solved."""

    def __init__(self, model: Model, name: PathLike, run: Run) -> None:
        usable_solver(SOLVER)
        self._model, self._run, self._paths = model, run, proof_paths(name)
        require_writable(self._paths, [])
        self._sense = int(sole_objective(model, "prove").sense)
        arrays = compile_users_model(model, "prove")
        if arrays is None:
            raise InputError(
                "the model is infeasible, since a constraint is false whatever the variables are; "
                "that needs no proof"
            )
        try:
            self._formula = Formula(arrays, run.check)
            self._objective = Objective(self._formula, arrays.costs)
        except SolverError as error:
            reason = str(error).partition(";")[0]
            raise SolverError(f"this model has no proof, since {reason}") from None

    def write_refutation(self, solution: Solution) -> None:
        """Refute that any point beats the one that the model holds, or that there is any."""
        claim = "Some point satisfies the model."
        if solution.status is not Status.INFEASIBLE:
            point = np.array([variable.value for variable in variables_of(self._model)])
            value = self._objective.value(point)
            self._objective.require_small(value)
            self._formula.clauses.append(self._objective.below(value))
            side = "below" if self._sense > 0 else "above"
            claim = f"Some point of the model has an objective {side} {solution.objective:.15g}."
        clauses = "".join(f"{line}\n" for line in self._dimacs(claim))
        proof = self._refutation(solution)
        # Neither file takes its place until both are whole.
        with replacing(self._paths[0]) as first, replacing(self._paths[1]) as second:
            first.write(clauses.encode())
            first.flush()
            second.writelines(f"{line}\n".encode() for line in proof)

    def _refutation(self, solution: Solution) -> list[str]:
        run = self._run
        cadical, verdicts = Cadical(self._formula, run, with_proof=True), []
        with cadical.native, run.stage("proof"):
            cadical.load()
            cadical.search(lambda: verdicts.append(cadical.decide()))
            if run.stopped:
                run.check()
            if verdicts[0]:
                raise SolverError(
                    f"solver {solution.stats['solver']!r} said {solution.status}, and CaDiCaL "
                    "found a better point, so there is no proof"
                )
            lines: list[str] = cadical.native.get_proof()
        # CaDiCaL may leave out the empty clause where loading the clauses already gave it.
        return lines if lines[-1:] == ["0"] else [*lines, "0"]

    def _dimacs(self, claim: str) -> Iterator[str]:
        formula = self._formula
        yield f"c {problem_name(self._model)}. These clauses say: {claim}"
        yield "c Each line below names a literal. The later ones stand for bounds on partial sums."
        numbered = zip(variables_of(self._model), formula.literals, formula.ranges, strict=True)
        for variable, literals, (least, _) in numbered:
            meaning = meaning_of(variable)
            for value, literal in enumerate(literals, least + 1):
                text = f"{variable.name} >= {value}" + (f": {meaning}" if meaning else "")
                yield f"c {literal} {printable(text)[:_LONGEST_COMMENT]}"
        yield f"p cnf {formula.count} {len(formula.clauses)}"
        yield from (" ".join(map(str, [*clause, 0])) for clause in formula.clauses)
