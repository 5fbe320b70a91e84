from .importing import import_tilt
from .settings import Sketch

__all__ = ["Sketch", "import_tilt"]
