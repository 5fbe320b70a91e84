"""Every difference between the releases of Blender that the add-on runs on."""

from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

import bpy
from bpy.types import ID, Action, AnimData, FCurve, NlaStrip, NodesModifier, bpy_struct

from .scratch import claim


def fcurves(owner: Any) -> Any:
    """Returns the keyframed F-curves of a data-block."""
    return played(owner.animation_data)


def played(player: Any) -> Any:
    """Returns the F-curves that animation data or an NLA strip plays."""
    if not player or not player.action:
        return ()
    if bpy.app.version < (4, 4):
        return player.action.fcurves
    for layer in player.action.layers:
        for strip in layer.strips:
            if player.action_slot and (channels := strip.channelbag(player.action_slot)):
                return channels.fcurves
    return ()


def players(block: ID) -> list[AnimData | NlaStrip]:
    """Lists whatever plays an action on the data-block."""
    animation = getattr(block, "animation_data", None)
    strips = [strip for track in animation.nla_tracks for strip in track.strips] if animation else []
    return [each for each in (animation, *strips) if each and each.action]


def all_curves(block: ID) -> list[FCurve]:
    """Lists the F-curves of the action, of NLA strips and of drivers."""
    animation = getattr(block, "animation_data", None)
    return [
        *(curve for each in players(block) for curve in played(each)),
        *(animation.drivers if animation else ()),
    ]


def assign_action(player: Any, action: Action | None, like: Any) -> None:
    """Assigns an action, with the slot that has the name of the one that `like` plays."""
    slot = getattr(like, "action_slot", None)
    name = slot and slot.identifier
    player.action = action
    if name and action:
        player.action_slot = action.slots[name]


def key_as_one_clip(
    name: str, writers: Mapping[Any, Callable[[], None]], action: Action | None = None
) -> None:
    """Calls each data-block's writer of keyframes, so that glTF exports all of them as one animation.

    A data-block that has an action keeps it. From 4.4, the others get slots in `action`, or in a new one.
    """
    for block, write in writers.items():
        animation = block.animation_data_create()
        is_new = not animation.action
        if is_new and bpy.app.version >= (4, 4):
            animation.action = action = action or claim(bpy.data.actions.new(name))
            animation.action_slot = action.slots.new(block.id_type, block.name)
        write()
        if is_new and bpy.app.version < (4, 4):
            track = animation.nla_tracks.new()
            track.name = name
            track.strips.new(name, int(animation.action.frame_range[0]), animation.action)
            animation.action = None


def animated_paths(obj: bpy.types.Object) -> set[str]:
    drivers = obj.animation_data.drivers if obj.animation_data else ()
    return {curve.data_path for curve in (*fcurves(obj), *drivers)}


def grease_pencils() -> Any:
    data: Any = bpy.data
    return data.grease_pencils if bpy.app.version >= (5, 0) else data.grease_pencils_v3


def sweep_scale(radius: Any) -> dict[str, Any]:
    """Returns the inputs that make Curve to Mesh follow a curve's radius, as it does by itself before 4.5."""
    return {"Scale": radius} if bpy.app.version >= (4, 5) else {}


def add_poly_curves(curves: Any, sizes: list[int]) -> None:
    """Fills an empty Curves data-block with polylines."""
    if bpy.app.version >= (4, 5):
        curves.add_curves(sizes)
        curves.set_types(type="POLY")
        return
    # Blender caches how many curves have each type, and overruns its buffers if that is stale.
    # Writing the attribute doesn't refresh the count; removing a curve does.
    curves.add_curves([*sizes, 1])
    curves.attributes.new("curve_type", "INT8", "CURVE").data.foreach_set("value", [1] * (len(sizes) + 1))
    curves.remove_curves(indices=[len(sizes)])


def brush_size(tools: Any) -> "tuple[bpy_struct[object], str] | None":
    """Finds the property that holds the size of the Grease Pencil brush, in the scene or in the view."""
    brush = tools.gpencil_paint and tools.gpencil_paint.brush
    in_scene = "unprojected_size" if bpy.app.version >= (5, 0) else "unprojected_radius"
    return (brush, in_scene if brush.use_locked_size == "SCENE" else "size") if brush else None


def gltf_needs_topmost_parent() -> bool:
    """Tells whether the glTF exporter reaches an instanced child only through its topmost parent.

    From 5.3 it takes each object whose first collection, by name, is not also its parent's first.
    """
    return bpy.app.version < (5, 3)


def after_gltf_export(settings: dict[str, Any], work: Callable[[], None]) -> None:
    """Has the running glTF export do this after the last hook of every other add-on."""
    if bpy.app.version >= (4, 5):
        settings["gltf_user_extensions"].append(SimpleNamespace(post_export_hook=lambda _: work()))
    else:
        settings["post_export_callbacks"].append(lambda _: work())


CAN_SET_NORMALS = bpy.app.version >= (4, 5)
# Whether Blender itself turns a video as its file's header asks.
TURNS_VIDEOS = bpy.app.version >= (4, 4)
HAS_MANIFOLD_SOLVER = bpy.app.version >= (4, 5)
SEARCHES_FOR_USED_INPUTS = (4, 4) <= bpy.app.version < (5, 0)


_TYPED_MODIFIER_INPUTS = bpy.app.version >= (5, 2)


def input_property(modifier: Any, identifier: str) -> "tuple[bpy_struct[object], str] | None":
    """Finds the (owner, property) pair that draws, keys or drives a modifier input, unless it was deleted."""
    if _TYPED_MODIFIER_INPUTS:
        owner = getattr(modifier.properties.inputs, identifier, None)
        return None if owner is None else (owner, "value")
    return (modifier, f'["{identifier}"]') if identifier in modifier else None


def get_input(owner: Any, key: str) -> Any:
    """Reads the value of the pair from `input_property`."""
    return owner.value if _TYPED_MODIFIER_INPUTS else owner[key[2:-2]]


def get_menu(owner: Any, key: str) -> str:
    """Returns the name of a menu input's chosen item."""
    if _TYPED_MODIFIER_INPUTS:
        return str(owner.value)
    # A driver that has lost its source writes 0, which is no item.
    return {number: name for name, number in _menu(owner, key[2:-2]).items()}.get(get_input(owner, key), "")


def set_input(modifier: Any, identifier: str, value: object) -> None:
    if _TYPED_MODIFIER_INPUTS:
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value
        if value is None or isinstance(value, bpy.types.ID):
            # An ID property doesn't tell the dependency graph of a new relation; this update does.
            modifier.show_viewport = modifier.show_viewport
    modifier.id_data.update_tag(refresh={"DATA"})


def set_menu(modifier: NodesModifier, identifier: str, name: str) -> None:
    set_input(modifier, identifier, name if _TYPED_MODIFIER_INPUTS else _menu(modifier, identifier)[name])


def _menu(modifier: Any, identifier: str) -> dict[str, int]:
    return {item[1]: item[4] for item in modifier.id_properties_ui(identifier).as_dict()["items"]}


def input_values(modifier: Any) -> list[object]:
    items = modifier.node_group.interface.items_tree if modifier.node_group else ()
    names = [each.identifier for each in items if each.item_type == "SOCKET"]
    if not _TYPED_MODIFIER_INPUTS:
        return list(map(modifier.get, names))
    inputs = modifier.properties and modifier.properties.inputs
    return [getattr(getattr(inputs, name, None), "value", None) for name in names]


def forbid_fields(socket: Any) -> None:
    """Makes a group's input take a single value, so that the modifier offers no attribute for it."""
    if bpy.app.version >= (5, 0):
        socket.structure_type = "SINGLE"
    else:
        socket.force_non_field = True


def without_radius() -> dict[str, bool]:
    """Returns the inputs that make Bounding Box ignore the radius of curves and points, as it does before 4.5."""
    return {"Use Radius": False} if bpy.app.version >= (4, 5) else {}


def set_node_option(node: Any, name: str, value: Any) -> None:
    """Sets a node's property or, where Blender 5 made it a menu socket, that socket (VERTEX_X -> Vertex X)."""
    if hasattr(node, name):
        # Each change makes Blender check the whole tree.
        if getattr(node, name) != value:
            setattr(node, name, value)
        return
    [menu] = (
        socket
        for socket in node.inputs
        if socket.type == "MENU" and socket.name.lower().replace("-", "").replace(" ", "_") == name
    )
    menu.default_value = value.replace("_", " ").title()


def set_output_format(image_settings: Any, file_format: str) -> None:
    if bpy.app.version >= (5, 0):
        media = {"FFMPEG": "VIDEO", "OPEN_EXR_MULTILAYER": "MULTI_LAYER_IMAGE"}
        image_settings.media_type = media.get(file_format, "IMAGE")
    image_settings.file_format = file_format


def compositor_slots(scene: Any) -> list[tuple[Any, str]]:
    """Lists the (owner, property) pairs of a scene's compositor groups. Before 5.0 a scene owns its tree."""
    if bpy.app.version >= (5, 3):
        return [(effect, "node_group") for effect in scene.compositor_effects]
    return [(scene, "compositing_node_group")] if bpy.app.version >= (5, 0) else []


def strips(scene: Any) -> Any:
    """Returns the top-level strips of a scene's sequencer, which is made if there is none."""
    editor = scene.sequence_editor or scene.sequence_editor_create()
    return editor.strips if bpy.app.version >= (4, 4) else editor.sequences


def literal_path(path: str) -> str:
    """Escapes the braces of an output path, which are templates from 4.5."""
    return path.replace("{", "{{").replace("}", "}}") if bpy.app.version >= (4, 5) else path


def compositor_trees(scene: Any) -> list[Any]:
    if bpy.app.version < (5, 0):
        return [scene.node_tree] if scene.use_nodes and scene.node_tree else []
    return [tree for owner, slot in compositor_slots(scene) if (tree := getattr(owner, slot))]


def mark_as_data(image_settings: Any) -> None:
    """Marks an output as data. From 5.0, an OpenEXR file names its colour space."""
    if bpy.app.version >= (5, 0):
        image_settings.color_management = "OVERRIDE"
        image_settings.linear_colorspace_settings.name = "Non-Color"


def node_tree_of(owner: Any) -> Any:
    """Returns the node tree of a material or world."""
    if bpy.app.version < (5, 0) and not owner.use_nodes:
        owner.use_nodes = True
    return owner.node_tree
