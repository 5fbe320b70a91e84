"""Finds the nodes of a display's material, which alone hold its settings, and the area that they fit a picture to."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from bpy.types import Image, ImageUser, Material, MaterialSlot, Object, ShaderNodeGroup, ShaderNodeTexImage

from ..blender.checks import require_object
from ..blender.context import sure
from ..blender.meshes import mesh_of
from ..core.arrays import Array
from ..core.errors import CurvedScreenError
from ..core.fit import Mapping as Placement
from ..core.fit import behind_gaps, equirectangular
from ..nodes.modifier import NodeInputs
from ..nodes.socket_spec import Stored
from ..screen.groups.screen_mesh import DISPLAY_FACE
from ..screen.measures import Measures
from ..screen.model import is_screen
from .groups import FIT, SHADING, mapping

# Marks our image node, with the signature of the image that the display was last set up for.
PICTURE = "curved_screen_picture"


class Display(NamedTuple):
    material: Material
    fit: ShaderNodeGroup
    texture: ShaderNodeTexImage
    shading: ShaderNodeGroup

    @property
    def image(self) -> Image | None:
        return self.texture.image

    @property
    def playback(self) -> ImageUser:
        return sure(self.texture.image_user)

    @property
    def is_moving(self) -> bool:
        """Whether the picture is a video or an image sequence."""
        return bool(self.image and self.image.source in ("MOVIE", "SEQUENCE"))

    @property
    def last_frame(self) -> int:
        return self.playback.frame_start + self.playback.frame_duration - 1

    @property
    def is_see_through(self) -> bool:
        return bool(self.read("Opacity") < 1 or self.read("Use Alpha"))

    @property
    def mapping(self) -> Placement:
        return mapping(self.read)

    @property
    def inputs(self) -> NodeInputs:
        return NodeInputs(self.material, "The picture", (self.fit, self.shading))

    def read(self, name: str) -> Stored:
        """Returns an input as the nodes hold it, so a choice is a number."""
        inputs = self.inputs
        return inputs.socket_spec(name).encode(inputs[name])

    def write(self, values: Mapping[str, object]) -> None:
        self.inputs.update(values)


def display_in(material: Material | None) -> Display | None:
    """Finds our nodes in a material. A material of the user's own has none."""
    nodes = material.node_tree.nodes.values() if material and material.node_tree else []
    groups = [node for node in nodes if isinstance(node, ShaderNodeGroup)]
    fitting, shading = (
        next((node for node in groups if spec.describes(node.node_tree)), None) for spec in (FIT, SHADING)
    )
    images = (node for node in nodes if isinstance(node, ShaderNodeTexImage))
    texture = next((node for node in images if node.get(PICTURE) is not None), None)
    if material and fitting and texture and shading:
        return Display(material, fitting, texture, shading)
    return None


def own_displays(materials: Iterable[Material]) -> list[Display]:
    """Lists the displays among the materials, other than linked ones."""
    return [display for material in materials if not material.library and (display := display_in(material))]


def displays_of(objects: Iterable[Object]) -> list[tuple[Object, Display]]:
    """Lists the screens among the objects that have our material, each with its display."""
    return [(obj, display) for obj in objects if is_screen(obj) and (display := find_display(obj))]


def display_slot(obj: Object) -> MaterialSlot | None:
    """Finds the display's material slot, wherever the user has moved it."""
    faces, slots = mesh_of(obj).polygons, obj.material_slots
    index = faces[DISPLAY_FACE].material_index if faces else 0
    return slots[min(index, len(slots) - 1)] if slots else None


def find_display(obj: Object) -> Display | None:
    slot = display_slot(obj)
    return display_in(slot.material) if slot else None


def require_display(obj: Object) -> Display:
    require_object(obj)
    if display := find_display(obj):
        return display
    raise CurvedScreenError(
        f'"{obj.name}" has {other_material(obj)}: change that, or go back with Use Screen Material'
    )


def other_material(obj: Object) -> str:
    """Names what a display has in place of our material."""
    slot = display_slot(obj)
    return f'your own material "{slot.material.name}"' if slot and slot.material else "no material"


def is_panorama(screen: Measures) -> bool:
    display = find_display(screen.object) if screen.is_dome else None
    return bool(display and display.read("Projection"))


def _is_behind_gaps(screen: Measures) -> bool:
    display = find_display(screen.object) if screen.has_flat_state else None
    return bool(display and display.read("Behind Bezels"))


def picture_aspect(screen: Measures) -> float:
    """Returns the shape of the area: the display, a rig with its gaps, or the panorama round a dome."""
    if is_panorama(screen):
        return 2.0
    if _is_behind_gaps(screen):
        profile = screen.profile_surface().profile
        return screen.aspect * (1 + float(profile.gaps.sum()) / profile.total_width)
    return screen.aspect


def unfolded(screen: Measures, uv: Array) -> Array:
    """Maps (..., 2) points of the display into that area. Where it is the display, returns `uv` itself."""
    u, v = uv[..., 0], uv[..., 1]
    if is_panorama(screen):
        right, front = u - 0.5, 0.5 - v
        return np.stack(equirectangular(right, front, np.hypot(right, front), screen.aperture), axis=-1)
    if _is_behind_gaps(screen):
        profile = screen.profile_surface().profile
        before = np.r_[0, profile.gaps.cumsum()] / (profile.total_width + profile.gaps.sum())
        segment = profile.index_at(profile.low + u * profile.total_width)
        return np.stack([behind_gaps(u, before[segment], before[-1]), v], axis=-1)
    return uv
