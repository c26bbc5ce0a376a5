"""Loading the optional numba kernels, and doing without them where they cannot run."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import os
import warnings
from types import ModuleType

import numpy as np

FAST_FROM = 2_000
"""The number of entities from which numba's kernels repay the second that they take to load."""


def is_numba_wanted() -> bool:
    is_allowed = os.environ.get("BT_AI_KERNELS", "").lower() != "numpy"
    # A frozen game may have numba without our kernels.
    return is_allowed and all(map(importlib.util.find_spec, ("numba", "bt_ai.world.fast")))


@functools.cache
def numba_kernels() -> ModuleType | None:
    """The module of kernels; or None, with one warning, if numba is installed but unusable."""
    try:
        kernels = importlib.import_module("bt_ai.world.fast")
        kernels.with_images(np.zeros((1, 2)), np.zeros(1, np.int64), 1.0, 9.0, 9.0)
    except Exception as error:  # the wrong numpy, nowhere to keep its cache, a broken compiler
        warnings.warn(
            f"numba is installed but cannot run ({type(error).__name__}: {error}). Using numpy, "
            "which gives the same results more slowly. Set BT_AI_KERNELS=numpy to silence this.",
            stacklevel=2,
        )
        return None
    return kernels
