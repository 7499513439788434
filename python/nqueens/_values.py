"""Arrays and tensors of any library, as Python's own values."""

import math
import sys

import numpy as np


def is_missing(value: object) -> bool:
    """Whether `value` is None, NaN or pandas' NA."""
    if isinstance(value, float | np.floating):
        return math.isnan(value)
    return value is None or value is getattr(sys.modules.get("pandas"), "NA", None)


def unwrapped(value: object) -> object:
    """An array as a list, and one of its items as a number. Anything else stays as it is."""
    if type(value) in (int, str, list, tuple):
        return value
    for name in ("tolist", "to_pylist", "to_list", "as_py"):
        if convert := getattr(value, name, None):
            return convert()
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value
