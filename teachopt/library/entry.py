"""One named problem of the library."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from teachopt.models.parts import Model


@dataclass(frozen=True, kw_only=True)
class Entry:
    """An instance, the formulation in which it is raced, and what is known of that model.

    Attributes
    ----------
    lower, upper
        Bounds on the model's optimum, in its own sense. They are equal where it is known.
    """

    name: str
    suite: str
    make: Callable[[], object]
    formulation: str
    options: Mapping[str, object] = field(default_factory=dict)
    lower: float
    upper: float

    def model(self) -> "Model":
        """The complete model, the same for every solver."""
        from teachopt.catalogue.formulations import build_model

        return build_model(self.make(), self.formulation, **self.options)
