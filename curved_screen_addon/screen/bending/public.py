from .bend import bend
from .facade import Bend

__all__ = ["Bend", "bend"]
