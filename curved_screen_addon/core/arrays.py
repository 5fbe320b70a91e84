"""NumPy, imported at its first use: the import alone takes longer than enabling the add-on may."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["Array", "Value", "np"]

# A number, an array or a traced socket: whatever a formula is called with.
Value = Any

if TYPE_CHECKING:
    import numpy as np

    Array = np.ndarray[Any, Any]
else:

    class _NumPy:
        def __getattr__(self, name: str) -> Any:
            member = getattr(import_module("numpy"), name)
            setattr(self, name, member)
            return member

    np = _NumPy()
    Array = Any
