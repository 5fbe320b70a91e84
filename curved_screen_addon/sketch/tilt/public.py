from .bake import bake_sketch
from .importing import import_tilt
from .settings import Sketch

__all__ = ["Sketch", "bake_sketch", "import_tilt"]
