"""The types that formulas take."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
# A number, an array or a traced socket: whatever a formula is called with.
Value = Any
