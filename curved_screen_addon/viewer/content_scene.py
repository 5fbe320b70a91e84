"""A scene whose ordinary render is a screen's content."""

from pathlib import Path

import bpy
from bpy.types import Object, Scene

from ..blender.context import Context, current
from ..blender.hierarchy import HELPER
from ..blender.versions import literal_path
from ..core.errors import CurvedScreenError
from ..nodes.modifier import Inputs, find_modifier
from ..picture.reconcile import make_ready
from ..screen.model import ScreenModel
from ..screen.ui import OWNERS
from .groups import PORTAL
from .output import default_output, expanded
from .portal import film_portal, suit_portal
from .portal_limits import portal_obstacle, scene_reader
from .poses import checked_poses
from .scene_copy import copy_scene, share_objects, stand_ins_of
from .scratch import scratch_space
from .simulations import run_simulations

CONTENT_OF, SOURCE = "curved_screen_content_of", "curved_screen_source"


def users_scene() -> Scene:
    """The current scene or, from a content scene, the one that it was made of."""
    scene = current().scene
    source: Scene = scene.get(SOURCE) or scene
    return source


def screen_of_scene(context: Context) -> Object | None:
    screen: Object | None = context.scene.get(CONTENT_OF)
    return screen if context.scene.get(SOURCE) else None


OWNERS.append(screen_of_scene)


def set_up_content_scene(screen: ScreenModel) -> Scene:
    """Again, it brings the scene's objects and resolution up to date, and keeps its other settings."""
    source = users_scene()
    frames = range(source.frame_start, source.frame_end + 1, source.frame_step)
    with scratch_space():
        poses = checked_poses(screen, source, [source.frame_current, *frames])
    if obstacle := portal_obstacle(source, (pose.eye for pose in poses.values())):
        raise CurvedScreenError(f"A content scene can't show this. {obstacle}: use Render Content")
    if reader := scene_reader(source):
        raise CurvedScreenError(
            f'A driver of "{reader.name}" reads the scene "{source.name}", which stands still in a content scene: '
            "make its variable a Context Property, or use Render Content"
        )
    ours = (scene for scene in bpy.data.scenes if not scene.library and scene.get(SOURCE) == source)
    scene = next((scene for scene in ours if scene.get(CONTENT_OF) == screen.object), None)
    if scene:
        _clear(scene)
    else:
        path = source.render.filepath
        # These two would name our scene and our camera.
        for template in ("{scene_name}", "{camera_name}"):
            if template in path:
                path = path.replace(template, literal_path(Path(expanded(source, f"/{template}")).name))
        run_simulations(source, frames[-1])
        scene = copy_scene(source, f"{screen.object.name} Content")
        scene[CONTENT_OF], scene[SOURCE] = screen.object, source
        # A scene that no window has shown has no user, and wouldn't be saved.
        scene.use_fake_user, scene.render.filepath = True, default_output(path, screen.object.name)
        suit_portal(scene, screen)
    film_portal(scene, share_objects(scene, source, screen.object), screen)
    make_ready(scene)
    return scene


def _clear(scene: Scene) -> None:
    """What the user has made in this scene alone stays in it."""
    stand_ins = stand_ins_of(scene)
    inside = {obj for collection in stand_ins for obj in collection.objects}
    rig = {obj for obj in inside if obj.get(HELPER) and (obj == scene.camera or find_modifier(obj, PORTAL))}
    materials = {Inputs(obj, PORTAL)["Material"] for obj in rig if obj.type == "MESH"} - {None}
    bpy.data.batch_remove([*stand_ins, *rig, *(obj.data for obj in rig if obj.data), *materials])
