"""From what users have to a `LinearInstance`, in their own labels."""

from teachopt.adapters.choices import from_choices
from teachopt.adapters.classifier import from_classifier
from teachopt.adapters.gymnasium import from_gymnasium
from teachopt.adapters.mdp import from_mdp
from teachopt.adapters.preferences import from_preferences

__all__ = ["from_choices", "from_classifier", "from_gymnasium", "from_mdp", "from_preferences"]
