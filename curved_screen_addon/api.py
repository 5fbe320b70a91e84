"""The public names."""

from .baking.bake import bake
from .core.errors import CurvedScreenError
from .core.sight import Sight
from .core.surface import Hits
from .screen.add import add_led_wall, add_screen
from .screen.bending.bend import bend
from .screen.bending.facade import Bend
from .screen.facade import Screen
from .screen.model import is_screen
from .screen.wing import Wing
from .sketch.drawing import add_sketch, add_stroke
from .sketch.mirror import Mirror, is_mirrored, mirror_children
from .sketch.tilt.importing import import_tilt
from .sketch.tilt.settings import Sketch

__all__ = [
    "Bend", "CurvedScreenError", "Hits", "Mirror", "Screen", "Sight", "Sketch", "Wing",
    "add_led_wall", "add_screen", "add_sketch", "add_stroke", "bake", "bend", "import_tilt",
    "is_mirrored", "is_screen", "mirror_children",
]  # fmt: skip
