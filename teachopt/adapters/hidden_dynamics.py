"""What makes a Gymnasium environment play differently from its table `P`."""

import warnings
from typing import Any

# Gymnasium's own classes whose `step` passes on the action, the next state and the reward.
_FAITHFUL = {
    "Autoreset",
    "DelayObservation",
    "FrameStackObservation",
    "HumanRendering",
    "ObservationWrapper",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "TimeAwareObservation",
    "TimeLimit",
    "Wrapper",
}


def warn_of_hidden_dynamics(env: Any, inner: Any) -> None:
    causes = [f"the wrapper {type(layer).__name__}" for layer in _unfaithful_wrappers(env, inner)]
    if getattr(inner, "fickle_passenger", False):
        causes.append("fickle_passenger=True")
    has_stock_base = any(
        kind.__module__.startswith("gymnasium.envs") for kind in type(inner).__mro__
    )
    if has_stock_base and not _owner_of_step(inner).__module__.startswith("gymnasium."):
        causes.append(f"{type(inner).__name__}'s own step")
    if causes:
        warnings.warn(
            f"{' and '.join(causes)} may change the moves or the rewards, which the table P does "
            "not show. The policy is optimal for P; to plan for the change, use from_mdp",
            stacklevel=3,
        )


def _unfaithful_wrappers(env: Any, inner: Any) -> list[Any]:
    found = []
    while env is not inner and hasattr(env, "env"):
        owner = _owner_of_step(env)
        if owner.__name__ not in _FAITHFUL or not owner.__module__.startswith(
            ("gymnasium.", "gym.")
        ):
            found.append(env)
        env = env.env
    return found


def _owner_of_step(layer: Any) -> type:
    return next((kind for kind in type(layer).__mro__ if "step" in vars(kind)), type(layer))
