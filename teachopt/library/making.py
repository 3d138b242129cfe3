"""From an entry's recipe to its instance."""

from collections.abc import Callable, Sequence
from importlib import resources

import numpy as np

from teachopt.classes.concept_class import ConceptClass
from teachopt.core.errors import InputError
from teachopt.families.table import FAMILIES
from teachopt.formats.by_suffix import read
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.pool import Pool
from teachopt.library import constructions
from teachopt.library.entry import Instance


def _stored(file: str) -> Instance:
    """A file that instances/rebuild.py wrote."""
    with resources.as_file(resources.files("teachopt.library") / "data" / file) as path:
        content = read(path)
    if not isinstance(content, LinearInstance | ConceptClass):
        raise InputError(f"the library's {file} holds no instance; install teachopt again")
    return content


def _stored_pool(file: str) -> Pool:
    """The arrays that instances/rebuild.py wrote."""
    source = resources.files("teachopt.library") / "data" / file
    with source.open("rb") as stream, np.load(stream) as arrays:
        return Pool(arrays["X"], arrays["y"], feature_names=arrays["feature_names"])


_MAKERS: dict[str, Callable[..., Instance]] = {
    **{name: family.make for name, family in FAMILIES.items()},
    "file": _stored,
    "pool": _stored_pool,
    "checkers": constructions.checkers,
    "covering_code": constructions.covering_code,
    "four_coins": constructions.four_coins,
    "queens": constructions.queens,
    "random_class": constructions.random_class,
    "random_cover": constructions.random_cover,
    "steiner_cover": constructions.steiner_cover,
    "stripes": constructions.stripes,
}


def make(name: str, maker: str, arguments: Sequence[object]) -> Instance:
    """It takes the entry's name, by which `verify` finds its result in a file of several."""
    instance = _MAKERS[maker](*arguments)
    if isinstance(instance, LinearInstance):
        return LinearInstance(
            instance.features,
            instance.policy,
            available=instance.available,
            states=instance.states,
            actions=instance.actions,
            feature_names=instance.feature_names,
            equal_ties=instance.equal_ties,
            name=name,
            mdp=instance.mdp,
        )
    if isinstance(instance, Pool):
        names = instance.feature_names
        return Pool(instance.X, instance.y, states=instance.states, feature_names=names, name=name)
    if isinstance(instance, ConceptClass):
        return ConceptClass.from_matrix(
            instance.matrix, concepts=instance.concepts, domain=instance.domain, name=name
        )
    # A learner's maker gives it its entry's name.
    return instance
