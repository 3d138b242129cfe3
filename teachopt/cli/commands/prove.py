"""`teachopt prove`."""

import shlex
from typing import Any

import click

import teachopt as to
from teachopt.cli import modelling, options
from teachopt.cli.output import show
from teachopt.cli.sections import Command
from teachopt.core.display import page_text, paragraph
from teachopt.core.files import require_writable

_TRUSTED = (
    "The proof still trusts teachopt's encoder, which turns the model into clauses, and any rows "
    "of the model that break symmetry."
)


@click.command(cls=Command)
@click.argument("source")
@click.option(
    "-o", "--output", "name", required=True, metavar="NAME", help="Write NAME.cnf and NAME.drat."
)
@options.one_solver
@options.solving
@modelling.flags
def prove(source: str, name: str, solver: str, **flags: Any) -> None:
    """Solve a model, and write a proof of its optimum.

    The independent program drat-trim can check the proof.

    Try: teachopt prove library:stn27 -o stn27
    """
    from teachopt.solvers.proofs import proof_paths

    require_writable(proof_paths(name), [source])
    _, model = modelling.built(source, flags)
    solution = to.prove(model, name, solver=solver, **options.take_solving(flags))
    clauses, proof = map(str, proof_paths(name))
    claim = "some point satisfies the model"
    if solution.objective is not None:
        claim = f"some point beats {solution.objective:.15g}"
    written = f"{clauses} says that {claim}, and {proof} refutes that. To check it, run:"
    command = shlex.join(["drat-trim", clauses, proof])
    show(f"{page_text([solution])}{paragraph([written])}  {command}\n{paragraph([_TRUSTED])}")
