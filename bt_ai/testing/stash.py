"""What the plugin keeps on pytest's own objects."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from bt_ai.testing.kit.harness import Harness

HARNESSES: pytest.StashKey[list[Harness]] = pytest.StashKey()
"""On a test: the trees and stages that it has made."""
UNDER_MUTATION: pytest.StashKey[bool] = pytest.StashKey()
"""On the config, under `bt-ai mutate`, where no test may write a file of the user's."""
