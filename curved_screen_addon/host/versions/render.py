"""Output formats, the compositor and the sequencer in each Blender."""

from typing import Any

import bpy


def set_output_format(image_settings: Any, file_format: str) -> None:
    if bpy.app.version >= (5, 0):
        media = {"FFMPEG": "VIDEO", "OPEN_EXR_MULTILAYER": "MULTI_LAYER_IMAGE"}
        image_settings.media_type = media.get(file_format, "IMAGE")
    image_settings.file_format = file_format


def compositor_slots(scene: Any) -> list[tuple[Any, str]]:
    """The (owner, property) pairs that hold a scene's compositor groups. Before 5.0 a scene owns its tree."""
    if bpy.app.version >= (5, 3):
        return [(effect, "node_group") for effect in scene.compositor_effects]
    return [(scene, "compositing_node_group")] if bpy.app.version >= (5, 0) else []


def strips(scene: Any) -> Any:
    """The top-level strips of a scene's sequencer, which is made if there is none."""
    editor = scene.sequence_editor or scene.sequence_editor_create()
    return editor.strips if bpy.app.version >= (4, 4) else editor.sequences


def literal_path(path: str) -> str:
    """From 4.5, braces in an output path are templates."""
    return path.replace("{", "{{").replace("}", "}}") if bpy.app.version >= (4, 5) else path


def compositor_trees(scene: Any) -> list[Any]:
    if bpy.app.version < (5, 0):
        return [scene.node_tree] if scene.use_nodes and scene.node_tree else []
    return [tree for owner, slot in compositor_slots(scene) if (tree := getattr(owner, slot))]


def mark_as_data(image_settings: Any) -> None:
    """From 5.0, an OpenEXR file names its colour space."""
    if bpy.app.version >= (5, 0):
        image_settings.color_management = "OVERRIDE"
        image_settings.linear_colorspace_settings.name = "Non-Color"
