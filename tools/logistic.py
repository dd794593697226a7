"""Small logistic models, kept as JSON that a person can read: for each outcome, a weight per feature."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike, NDArray


@cache
def _weights(package: str, name: str) -> dict[str, dict[str, NDArray[np.float64]]]:
    models = json.loads((files(package) / "data" / name).read_bytes())
    return {outcome: {feature: np.array(w) for feature, w in model.items()} for outcome, model in models.items()}


def predict(package: str, name: str, outcome: str, features: Mapping[str, ArrayLike]) -> NDArray[np.float64]:
    """The chance of `outcome`, by the file `name` in the package's data.

    A feature is one value, or one per case. Where its weight is a list, each value is a vector of that length.
    """
    values = {"bias": 1.0, **features}
    weights = _weights(package, name)[outcome]
    logit = sum(np.dot(np.asarray(values[feature], float), weight) for feature, weight in weights.items())
    return np.asarray(1 / (1 + np.exp(-logit)))
