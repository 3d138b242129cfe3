"""The values of a model's variables, by the variables' names.

A solver sees numbered columns. Only `Layout` knows which column is which variable.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyomo.environ as pyo
from numpy.typing import ArrayLike
from scipy import sparse

from teachopt.core.matrices import Floats, Indices, Matrix
from teachopt.models.parts import Model


def variables_by_name(model: Model) -> dict[str, pyo.Var]:
    """The names are the same whether the model stands alone or is a Block of another."""
    return {
        variable.getname(fully_qualified=True, relative_to=model): variable
        for variable in model.component_objects(pyo.Var)
    }


class Layout:
    """The columns of each variable, in the order in which the model declares them."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.columns: dict[str, slice] = {}
        self.width = 0
        for name, variable in variables_by_name(model).items():
            self.columns[name] = slice(self.width, self.width + len(variable))
            self.width += len(variable)

    def vector(self, by_name: Mapping[str, ArrayLike]) -> Floats:
        """A number for each column. A variable that is left out gets zeros."""
        vector = np.zeros(self.width)
        for name, values in by_name.items():
            vector[self.columns[name]] = values
        return vector

    def matrix(self, by_name: Mapping[str, Matrix]) -> Matrix:
        """Rows over all the columns, from each variable's block. One that is left out is zero."""
        height = next(iter(by_name.values())).shape[0]
        blocks = [
            by_name[name] if name in by_name else sparse.csr_array((height, span.stop - span.start))
            for name, span in self.columns.items()
        ]
        if len(blocks) == 1:
            return blocks[0]
        return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")


@dataclass(frozen=True)
class Point:
    """A value for each variable of a model."""

    layout: Layout
    values: Floats

    @classmethod
    def of(cls, model: Model) -> "Point":
        """The values that a solved model holds."""
        values = [variable.value for variable in model.component_data_objects(pyo.Var)]
        return cls(Layout(model), np.array(values, float))

    def __getitem__(self, name: str) -> Floats:
        """A variable's values, in the order of its indices. One that was left out has none."""
        return self.values[self.layout.columns.get(name, slice(0))]

    def places(self, name: str) -> Indices:
        """Where a binary variable is 1, counted along its indices."""
        return np.flatnonzero(self[name] > 0.5)

    def chosen(self, name: str) -> list[Any]:
        """The indices at which a binary variable is 1."""
        indices = list(self.layout.model.component(name))
        return [indices[place] for place in self.places(name).tolist()]
