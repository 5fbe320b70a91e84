"""Renders a screen's content, or leaves a scene that does."""

import tempfile
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import CurvedScreenError, checked_choice
from ..host.scene import HELPER
from ..nodes.modifier import Inputs, find_modifier
from ..picture.watch import make_ready
from ..screen.model import ScreenModel
from .groups import PORTAL
from .output import default_output, direct_output, frame_file, make_folder
from .portal import film_portal, portal_obstacle, suit_portal
from .poses import checked_poses
from .scene_copy import copy_scene, share_objects, stand_ins_of
from .scratch import scratch, scratch_space
from .shots import Shot, deliver, require_written, still
from .views import Views

METHODS = ("AUTO", "VIEWS")
CONTENT_OF, _SOURCE = "curved_screen_content_of", "curved_screen_source"


def content_shots(
    screen: ScreenModel, filepath: Any, animation: bool, method: str
) -> Generator[Shot, None, Path]:
    """Yields each render that is needed, and returns the first file. Closing it cancels, and tidies up."""
    source: Any = bpy.context.scene
    method = checked_choice("Method", method, METHODS)
    frames = _all_frames(source) if animation else [source.frame_current]
    with scratch_space(), tempfile.TemporaryDirectory() as temporary:
        poses, folder = checked_poses(screen, source, frames), Path(temporary)
        scene = copy_scene(source, f"{screen.object.name} Render", scratch)
        path = direct_output(scene, screen.object, filepath, animation)
        make_folder(path)
        if method == "AUTO" and source.render.engine == "CYCLES" and not portal_obstacle(source):
            suit_portal(scene, screen)
            film_portal(scene, share_objects(scene, source, screen.object, scratch), screen, scratch)
            if animation:
                last = frame_file(scene, frames[-1])
                yield Shot(scene, True)
                require_written(last)
        else:
            views = Views(screen, source, scene, poses, folder)
            yield from views.animation() if animation else views.picture(frames[0])
        if not animation:
            shot, written = still(scene, folder / "content", frames[0])
            yield shot
            deliver(written, path)
        _reload(path)
        return require_written(path)


def render_content(screen: ScreenModel, filepath: Any, animation: bool, method: str) -> Path:
    with closing(content_shots(screen, filepath, animation, method)) as shots:
        try:
            while True:
                next(shots).render()
        except StopIteration as end:
            return Path(end.value)


def _all_frames(scene: Any) -> list[int]:
    return list(range(scene.frame_start, scene.frame_end + 1, scene.frame_step))


def _reload(path: Path) -> None:
    """A preview follows its file."""
    for image in bpy.data.images:
        if not image.is_dirty and not image.packed_file and Path(bpy.path.abspath(image.filepath)) == path:
            image.reload()


def set_up_content_scene(screen: ScreenModel) -> Any:
    """Again, it brings the scene's objects and resolution up to date, and keeps its other settings."""
    source: Any = bpy.context.scene
    with scratch_space():
        checked_poses(screen, source, [source.frame_current, *_all_frames(source)])
    if obstacle := portal_obstacle(source):
        raise CurvedScreenError(f"{obstacle}: clear it first")
    ours = (scene for scene in bpy.data.scenes if not scene.library and scene.get(_SOURCE) == source)
    scene = next((scene for scene in ours if scene.get(CONTENT_OF) == screen.object), None)
    if scene:
        _clear(scene)
    else:
        scene = copy_scene(source, f"{screen.object.name} Content", _keep)
        scene[CONTENT_OF], scene[_SOURCE] = screen.object, source
        # A scene that no window has shown has no user, and wouldn't be saved.
        scene.use_fake_user = True
        scene.render.filepath = default_output(source, screen.object)
        suit_portal(scene, screen)
    film_portal(scene, share_objects(scene, source, screen.object, _keep), screen, _keep)
    make_ready(scene)
    return scene


def _keep(block: Any) -> Any:
    return block


def _clear(scene: Any) -> None:
    """What the user has made in this scene alone stays in it."""
    stand_ins = stand_ins_of(scene)
    inside = {obj for collection in stand_ins for obj in collection.objects}
    rig = {obj for obj in inside if obj.get(HELPER) and (obj == scene.camera or find_modifier(obj, PORTAL))}
    materials = {Inputs(obj, PORTAL)["Material"] for obj in rig if obj.type == "MESH"} - {None}
    bpy.data.batch_remove([*stand_ins, *rig, *(obj.data for obj in rig), *materials])
