"""Finds the nodes of a display's material, which alone hold its settings."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bpy.types import Image, ImageUser, Material, MaterialSlot, Object, ShaderNodeGroup, ShaderNodeTexImage

from ..blender.checks import require_editable, require_object
from ..blender.context import sure
from ..blender.meshes import mesh_of
from ..core.errors import CurvedScreenError
from ..core.fit import Mapping as Placement
from ..nodes.modifier import NodeInputs
from ..nodes.socket_spec import Stored
from ..screen.groups.screen_mesh import DISPLAY_FACE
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


def require_editable_display(obj: Object) -> Display:
    require_editable(obj)
    display = require_display(obj)
    if display.material.library:
        raise CurvedScreenError(
            f'The material "{display.material.name}" is linked from another file: make it local'
        )
    return display
