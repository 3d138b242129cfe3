"""A linear model as arrays that any process can take, from Pyomo or from an LP or MPS file."""

import gzip
import hashlib
import math
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

import highspy
import numpy as np
from scipy import sparse

from teachopt.core.errors import InputError
from teachopt.core.labels import printable
from teachopt.core.matrices import Floats
from teachopt.models.parts import Model, sole_objective
from teachopt.solvers.compiled import Compiled, compile_users_model, feasible_point

# Ten times the loosest integrality tolerance among the solvers' defaults.
_NEARLY_INTEGER = 1e-4
_DIGEST_LENGTH = 16
# The error allowed in a row's product with a ray, relative to the sizes of its terms.
_RAY_ERROR = 1e-14
# Pyomo writes an integer's infinite bounds as ±10E20, as our own earlier files do.
_HARMLESS_WARNING = re.compile(
    r"(?m)^WARNING: (.* is -?1e\+21: not integer|BOUNDS section: ignored 0 duplicate values.*)$"
)


@dataclass(frozen=True)
class PortableModel:
    """`arrays` always minimize. The model's own objective is theirs times `sense`, 1 or −1."""

    arrays: Compiled
    sense: int

    def __post_init__(self) -> None:
        if len(self.arrays.costs) == 0:
            raise InputError("this model has no variables")

    def digest(self) -> str:
        """A fingerprint of every number in the model."""
        arrays, rows = self.arrays, sparse.csr_array(self.arrays.matrix).sorted_indices()
        parts = (
            np.array([self.sense, arrays.offset, *rows.shape]),
            *(rows.indptr, rows.indices, rows.data, arrays.row_lower, arrays.row_upper),
            *(arrays.costs, arrays.lower, arrays.upper, arrays.integer),
        )
        digest = hashlib.sha256()
        for part in parts:
            # Adding zero turns −0.0 into 0.0.
            digest.update((part.astype(float) + 0.0).astype("<f8").tobytes())
        return f"sha256:{digest.hexdigest()[:_DIGEST_LENGTH]}"

    def is_boxed(self) -> bool:
        """Whether the variables' own bounds keep the objective from improving forever."""
        arrays = self.arrays
        limits = np.where(arrays.costs > 0, arrays.lower, arrays.upper)
        return bool(np.isfinite(limits[arrays.costs != 0]).all())

    def objective_at(self, values: Floats) -> float | None:
        """The model's own objective, or None if these values do not satisfy it."""
        arrays = self.arrays
        point = feasible_point(arrays, values)
        if point is None or (abs(point - values) > _NEARLY_INTEGER).any():
            return None
        return self.sense * math.fsum([*arrays.costs * point, arrays.offset]) + 0.0

    def is_improving_ray(self, values: Floats) -> bool:
        """Any slack that rounding does not explain would grow without limit, so it gets none."""
        cone = self.arrays.directions()
        ray = np.clip(np.where(abs(values) > _RAY_ERROR, values, 0), cone.lower, cone.upper)
        sums, error = cone.matrix @ ray, _RAY_ERROR * (abs(cone.matrix) @ abs(ray))
        holds = ((cone.row_lower - error <= sums) & (sums <= cone.row_upper + error)).all()
        return bool(holds and cone.costs @ ray < -_RAY_ERROR * (abs(cone.costs) @ abs(ray)))


def from_model(model: Model) -> PortableModel:
    sense = int(sole_objective(model, "benchmark").sense)
    arrays = compile_users_model(model, "benchmark")
    if arrays is None:
        raise InputError(
            "the model is infeasible, since a constraint is false whatever the variables are; "
            "there is nothing for a solver to do"
        )
    return PortableModel(arrays, sense)


def from_file(path: Path) -> PortableModel:
    if not path.is_file():
        raise InputError("there is no such file")
    says_maximize = _scanned(path)
    highs, log = highspy.Highs(), list[str]()
    highs.setOptionValue("log_to_console", False)
    highs.setOptionValue("small_matrix_value", 1e-12)
    highs.cbLogging.subscribe(lambda event: log.append(event.message))
    status = highs.readModel(str(path))
    # With a mere warning it drops a part of the model, and its status may then still be OK.
    said = _HARMLESS_WARNING.sub("", "".join(log))
    fault = re.search(r"(?m)^(?:WARNING|ERROR): *(.*)(?:\n --> .*:(\d+):)?", said)
    if fault or status == highspy.HighsStatus.kError:
        where = f" in line {fault[2]}" if fault and fault[2] else ""
        quote = f' It says: "{printable(fault[1])}".' if fault else ""
        raise InputError(
            f"HiGHS cannot read this as it is written{where}.{quote} Correct the file, or give a "
            "Pyomo model"
        )
    if highs.getHessianNumNz():
        raise InputError("benchmark takes a linear model, and this objective is quadratic")
    highs.ensureColwise()
    lp = highs.getLp()
    kinds = [kind.name for kind in lp.integrality_] or ["kContinuous"] * lp.num_col_
    if not set(kinds) <= {"kContinuous", "kInteger"}:
        raise InputError("semi-continuous variables are not supported")
    sense = -1 if says_maximize or lp.sense_ == highspy.ObjSense.kMaximize else 1
    stored = lp.a_matrix_
    columns = sparse.csc_array(
        (stored.value_, stored.index_, stored.start_), shape=(lp.num_row_, lp.num_col_), dtype=float
    )
    row_lower, row_upper = np.array(lp.row_lower_), np.array(lp.row_upper_)
    bounded = np.flatnonzero(np.isfinite(row_lower) | np.isfinite(row_upper))
    arrays = Compiled(
        costs=sense * np.array(lp.col_cost_),
        offset=sense * lp.offset_,
        matrix=sparse.csr_array(columns)[bounded],
        row_lower=row_lower[bounded],
        row_upper=row_upper[bounded],
        lower=np.array(lp.col_lower_),
        upper=np.array(lp.col_upper_),
        integer=np.array([kind == "kInteger" for kind in kinds], dtype=bool),
    )
    return PortableModel(arrays.with_whole_bounds(), sense)


def _scanned(path: Path) -> bool:
    """Whether the file says to maximize. This looks only for what HiGHS misses without a word."""
    try:
        data = path.read_bytes()
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"the file cannot be read: {error}") from error

    def line(pattern: bytes) -> str:
        found = re.search(rb"(?im)^[ \t]*" + pattern + rb"[ \t\r]*$", data)
        return printable(found[1].decode("latin-1")) if found else ""

    if section := line(rb"(LAZYCONS|lazy constraints)"):
        raise InputError(f"the section {section} is not supported; make its rows ordinary ones")
    if (name := line(rb"OBJNAME\s+(\S+)")) and name != line(rb"N[ \t]+(\S+)"):
        raise InputError(f"OBJNAME is not supported; make {name} the first N row")
    return bool(line(rb"OBJSENSE?\s+(MAX)\w*"))
