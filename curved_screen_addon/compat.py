"""Every difference between the Blender versions that we support."""

from typing import Any

import bpy

CAN_SET_NORMALS = bpy.app.version >= (4, 5)
HAS_MANIFOLD_BOOLEAN = bpy.app.version >= (4, 5)
EEVEE = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
_TYPED_MODIFIER_INPUTS = bpy.app.version >= (5, 2)


def input_property(modifier: Any, identifier: str) -> tuple[Any, str]:
    """The (owner, property) pair that draws, keys or drives a modifier input."""
    if _TYPED_MODIFIER_INPUTS:
        return getattr(modifier.properties.inputs, identifier), "value"
    return modifier, f'["{identifier}"]'


def input_path(modifier: Any, identifier: str) -> str:
    """The data path of a modifier input, from its object."""
    owner, name = input_property(modifier, identifier)
    return str(owner.path_from_id(name) if _TYPED_MODIFIER_INPUTS else owner.path_from_id() + name)


def get_input(modifier: Any, identifier: str) -> Any:
    if _TYPED_MODIFIER_INPUTS:
        return getattr(modifier.properties.inputs, identifier).value
    return modifier[identifier]


def set_input(modifier: Any, identifier: str, value: Any) -> None:
    if _TYPED_MODIFIER_INPUTS:
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value
        if value is None or isinstance(value, bpy.types.ID):
            # An ID property doesn't tell the dependency graph of a new relation; this update does.
            modifier.show_viewport = modifier.show_viewport
    modifier.id_data.update_tag()


def set_node_option(node: Any, name: str, value: Any) -> None:
    """Set a node's property or, where Blender 5 made it a menu socket, that socket (VERTEX_X -> Vertex X)."""
    if name in node.bl_rna.properties:
        setattr(node, name, value)
        return
    [menu] = (
        socket
        for socket in node.inputs
        if socket.type == "MENU" and socket.name.lower().replace("-", "").replace(" ", "_") == name
    )
    menu.default_value = value.replace("_", " ").title()


def node_tree_of(owner: Any) -> Any:
    """The node tree of a material or world."""
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    return owner.node_tree


def grease_pencils() -> Any:
    data: Any = bpy.data
    return data.grease_pencils if bpy.app.version >= (5, 0) else data.grease_pencils_v3


def fcurves(owner: Any) -> Any:
    """The keyframed curves of a data-block."""
    animation = owner.animation_data
    if not animation or not animation.action:
        return ()
    if bpy.app.version < (4, 4):
        return animation.action.fcurves
    for layer in animation.action.layers:
        for strip in layer.strips:
            if animation.action_slot and (channels := strip.channelbag(animation.action_slot)):
                return channels.fcurves
    return ()


def set_output_format(image_settings: Any, file_format: str) -> None:
    if bpy.app.version >= (5, 0):
        media = {"FFMPEG": "VIDEO", "OPEN_EXR_MULTILAYER": "MULTI_LAYER_IMAGE"}
        image_settings.media_type = media.get(file_format, "IMAGE")
    image_settings.file_format = file_format


def sweep_scale(radius: Any) -> dict[str, Any]:
    """The inputs that make Curve to Mesh follow a curve's radius, which before 4.5 it does by itself."""
    return {"Scale": radius} if bpy.app.version >= (4, 5) else {}


def get_menu(modifier: Any, identifier: str) -> str:
    """The name of a menu input's chosen item."""
    value = get_input(modifier, identifier)
    if _TYPED_MODIFIER_INPUTS:
        return str(value)
    return str({item[4]: item[1] for item in modifier.id_properties_ui(identifier).as_dict()["items"]}[value])


def set_menu(modifier: Any, identifier: str, name: str) -> None:
    value = name
    if not _TYPED_MODIFIER_INPUTS:
        value = {item[1]: item[4] for item in modifier.id_properties_ui(identifier).as_dict()["items"]}[name]
    set_input(modifier, identifier, value)


def add_poly_curves(curves: Any, sizes: list[int]) -> None:
    """Fill an empty Curves data-block with polylines."""
    if bpy.app.version >= (4, 5):
        curves.add_curves(sizes)
        curves.set_types(type="POLY")
        return
    # Blender caches how many curves have each type, and overruns its buffers if that is stale.
    # Writing the attribute doesn't refresh the count; removing a curve does.
    curves.add_curves([*sizes, 1])
    curves.attributes.new("curve_type", "INT8", "CURVE").data.foreach_set("value", [1] * (len(sizes) + 1))
    curves.remove_curves(indices=[len(sizes)])


def gltf_needs_topmost_parent() -> bool:
    """Whether the glTF exporter reaches an instanced child only through its topmost parent.

    From 5.3 it takes each object whose first collection, by name, is not also its parent's first.
    """
    return bpy.app.version < (5, 3)


def key_as_one_clip(name: str, writers: dict[Any, Any]) -> None:
    """Call each data-block's writer of keyframes, so that glTF exports all of them as one animation."""
    action: Any = bpy.data.actions.new(name) if bpy.app.version >= (4, 4) else None
    for block, write in writers.items():
        animation = block.animation_data_create()
        if action:
            animation.action = action
            animation.action_slot = action.slots.new(block.id_type, block.name)
        write()
        if not action:
            track = animation.nla_tracks.new()
            track.name = name
            track.strips.new(name, int(animation.action.frame_range[0]), animation.action)
            animation.action = None


def compositor_slots(scene: Any) -> list[tuple[Any, str]]:
    """The (owner, property) pairs that hold a scene's compositor groups. Before 5.0 a scene owns its tree."""
    if bpy.app.version >= (5, 3):
        return [(effect, "node_group") for effect in scene.compositor_effects]
    return [(scene, "compositing_node_group")] if bpy.app.version >= (5, 0) else []


def strips(scene: Any) -> Any:
    """The top-level strips of a scene's sequencer, which is made if there is none."""
    editor = scene.sequence_editor or scene.sequence_editor_create()
    return editor.strips if bpy.app.version >= (4, 4) else editor.sequences
