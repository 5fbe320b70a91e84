"""The survey, under the name that Bake imports."""

from bpy.types import Object

from ..blender import hierarchy
from .desired_state import mirrored_descendants


class Survey(hierarchy.Survey):
    def descendants(self, root: Object) -> list[Object]:
        return mirrored_descendants(self, root)
