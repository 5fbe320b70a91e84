"""The public names."""

# The wheel has Blender's other modules only once bpy is imported.
import bpy  # noqa: F401

from . import listen
from .add.add import add_corner, add_dome, add_led_wall, add_screen, make_screen
from .add.api import Screen
from .bake.bake import bake
from .core.errors import CurvedScreenError
from .core.runtime import shader_source
from .core.surface import Hits
from .core.view_metrics import Sight
from .deform.bending.api import Bend
from .deform.bending.bend import bend
from .export.api import export
from .export.runtime.export import export_runtime
from .mirror.mirror import Mirror, mirror_children, mirror_objects
from .mirror.settings import is_mirrored
from .mirror.strokes import add_sketch, add_stroke
from .screen.model import is_screen
from .screen.sections import Wing
from .stage.api import Stage, add_stage
from .tilt.importing import import_tilt
from .tilt.settings import Sketch

__all__ = [
    "Bend", "CurvedScreenError", "Hits", "Mirror", "Screen", "Sight", "Sketch", "Stage", "Wing",
    "add_corner", "add_dome", "add_led_wall", "add_screen", "add_sketch", "add_stage",
    "add_stroke", "bake", "bend", "export", "export_runtime", "import_tilt",
    "is_mirrored", "is_screen", "make_screen", "mirror_children", "mirror_objects", "shader_source",
]  # fmt: skip


listen()
