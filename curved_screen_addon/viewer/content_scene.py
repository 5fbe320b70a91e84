"""A scene whose ordinary render is a screen's content."""

from pathlib import Path

import bpy
from bpy.types import Object, Scene

from ..blender.checks import has
from ..blender.context import Context, current, refresh_view_layers, sure
from ..blender.handlers import flush
from ..blender.hierarchy import HELPER
from ..blender.scratch import remove, rollback
from ..blender.versions import literal_path
from ..core.errors import CurvedScreenError
from ..nodes.modifier import Inputs, find_modifier
from ..screen.model import ScreenModel
from ..screen.ui import OWNERS
from .output import default_output, expanded
from .portal import PORTAL, film_portal, portal_obstacle, scene_reader, suit_portal
from .scene_copy import STANDS_FOR, copy_scene, run_simulations
from .viewer_refs import checked_poses

CONTENT_OF, SOURCE = "curved_screen_content_of", "curved_screen_source"
# Being a Background Scene is no user, so this pointer gets that scene saved.
_PHYSICS = "curved_screen_physics"


def users_scene() -> Scene:
    """Returns the current scene or, from a content scene, the one that it was made of."""
    scene = current().scene
    return scene.get(SOURCE) or scene


def screen_of_scene(context: Context) -> Object | None:
    return context.scene.get(CONTENT_OF) if context.scene.get(SOURCE) else None


OWNERS.append(screen_of_scene)


def set_up_content_scene(screen: ScreenModel) -> Scene:
    """Makes the scene, or brings its objects and resolution up to date and keeps its other settings."""
    source = users_scene()
    frames = range(source.frame_start, source.frame_end + 1, source.frame_step)
    poses = checked_poses(screen, source, [source.frame_current, *frames])
    if obstacle := portal_obstacle(source, (pose.eye for pose in poses.values())):
        raise CurvedScreenError(f"A content scene can't show this. {obstacle}: use Render Content")
    if reader := scene_reader(source):
        raise CurvedScreenError(
            f'A driver of "{reader.name}" reads the scene "{source.name}", which stands still in a content scene: '
            "make its variable a Context Property, or use Render Content"
        )
    flush()
    ours = (scene for scene in bpy.data.scenes if not scene.library and scene.get(SOURCE) == source)
    scene = next((scene for scene in ours if scene.get(CONTENT_OF) == screen.object), None)
    with rollback():
        run_simulations(source, frames[-1])
        if scene:
            _clear(scene)
        else:
            scene = _new_scene(screen, source)
        _renew_rigid_bodies(scene, source)
        film_portal(scene, source, screen, screen.resolution)
    refresh_view_layers(scene)
    return scene


def _new_scene(screen: ScreenModel, source: Scene) -> Scene:
    path = sure(source.render).filepath
    # These two would name our scene and our camera.
    for template in ("{scene_name}", "{camera_name}"):
        if template in path:
            path = path.replace(template, literal_path(Path(expanded(source, f"/{template}")).name))
    scene = copy_scene(source, f"{screen.object.name} Content")
    scene[CONTENT_OF], scene[SOURCE] = screen.object, source
    # A scene that no window has shown has no user, and wouldn't be saved.
    scene.use_fake_user, sure(scene.render).filepath = True, default_output(path, screen.object.name)
    suit_portal(scene, screen)
    return scene


def _renew_rigid_bodies(scene: Scene, source: Scene) -> None:
    """Gives our scene the source's simulation, as an empty Background Scene. Only copying a scene copies its cache."""
    if scene.rigidbody_world:
        scene.rigidbody_world.collection = scene.rigidbody_world.constraints = None
    if old := scene.pop(_PHYSICS, None):
        scene.background_set = old.background_set
        remove([old])
    if source.rigidbody_world:
        # The dot keeps it out of Blender's lists.
        physics = copy_scene(source, f".{scene.name} Physics")
        scene[_PHYSICS], physics.use_fake_user = physics, False
        physics.background_set, scene.background_set = scene.background_set, physics


def _clear(scene: Scene) -> None:
    """Removes our collections, portal and camera. What the user has made in this scene alone stays in it."""
    stand_ins = [each for each in sure(scene.collection).children_recursive if has(each, STANDS_FOR)]
    inside = {obj for collection in stand_ins for obj in collection.objects}
    rig = {obj for obj in inside if obj.get(HELPER) and (obj == scene.camera or find_modifier(obj, PORTAL))}
    materials = {Inputs(obj, PORTAL)["Material"] for obj in rig if obj.type == "MESH"} - {None}
    remove([*stand_ins, *rig, *(obj.data for obj in rig if obj.data), *materials])
