"""Finds the nodes of a display's material, which are the one home of its settings."""

from collections.abc import Mapping
from typing import NamedTuple

from bpy.types import Image, Material, MaterialSlot, Object, ShaderNodeGroup, ShaderNodeTexImage

from ..blender.checks import require_editable, require_object
from ..core.errors import CurvedScreenError
from ..core.fit import Mapping as Placement
from ..nodes.modifier import NodeInputs
from ..nodes.socket_spec import Stored
from ..screen.groups.screen_mesh import DISPLAY_FACE
from .groups import FIT, SHADING, mapping

# On our image node. It tells which file the node's playback was set up for.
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
    def mapping(self) -> Placement:
        return mapping(self.read)

    @property
    def inputs(self) -> NodeInputs:
        return NodeInputs(self.material, "The picture", (self.fit, self.shading))

    def read(self, name: str) -> Stored:
        """As the nodes hold it."""
        inputs = self.inputs
        return inputs.socket_spec(name).encode(inputs[name])

    def write(self, values: Mapping[str, object]) -> None:
        self.inputs.update(values)


def display_in(material: Material | None) -> Display | None:
    """None for a material of the user's own."""
    nodes = material.node_tree.nodes.values() if material and material.node_tree else []
    groups = [node for node in nodes if isinstance(node, ShaderNodeGroup)]
    fitting, shading = (
        next((node for node in groups if spec.describes(node.node_tree)), None) for spec in (FIT, SHADING)
    )
    images = (node for node in nodes if isinstance(node, ShaderNodeTexImage))
    texture = next((node for node in images if node.get(PICTURE) is not None), None)
    return (
        Display(material, fitting, texture, shading) if material and fitting and texture and shading else None
    )


def display_slot(obj: Object) -> MaterialSlot | None:
    """Wherever the user has moved it. None if there are no slots."""
    faces, slots = obj.data.polygons, obj.material_slots
    index = faces[DISPLAY_FACE].material_index if faces else 0
    return slots[min(index, len(slots) - 1)] if slots else None


def find_display(obj: Object) -> Display | None:
    slot = display_slot(obj)
    return display_in(slot.material) if slot else None


def require_display(obj: Object) -> Display:
    require_object(obj)
    if display := find_display(obj):
        return display
    slot = display_slot(obj)
    has = f'your own material "{slot.material.name}"' if slot and slot.material else "no material"
    raise CurvedScreenError(f'"{obj.name}" has {has}: change that, or go back with Use Screen Material')


def require_editable_display(obj: Object) -> Display:
    require_editable(obj)
    display = require_display(obj)
    if display.material.library:
        raise CurvedScreenError(
            f'The material "{display.material.name}" is linked from another file: make it local'
        )
    return display
