"""The types that formulas take."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
# Whatever a formula is called with. To a type checker, a traced value is an array.
Value = float | Array
