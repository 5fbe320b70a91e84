"""A screen's viewer and what its content leaves out, both ID properties of the screen, and their poses over time."""

import copy
from collections.abc import Iterable
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Collection, Object, Scene

from ..blender.baked import results_of
from ..blender.checks import has, require_editable, require_object
from ..blender.context import Context, current, sure
from ..blender.scratch import claim, temporary
from ..core.arrays import Array
from ..core.errors import CurvedScreenError
from ..core.surface import Surface
from ..core.view_metrics import require_in_front
from ..deform.attachment.record import attachment_of, screen_of
from ..screen.model import ScreenModel, is_screen, shown_surface
from ..screen.ui import OWNERS

VIEWER, LEAVE_OUT = "curved_screen_viewer", "curved_screen_leave_out"
LEAST_SIDE, MOST_SIDE, MOST_PIXELS = 4, 32_768, 16_384**2


def viewer_of(screen: Object) -> Object | None:
    """Returns the viewer, unless it was deleted. Deleting what is pointed at only takes it out of its collections."""
    viewer = _target(screen, VIEWER)
    return viewer if isinstance(viewer, Object) and viewer.users_collection else None


def require_viewer(screen: Object) -> Object:
    if not (viewer := viewer_of(screen)):
        raise CurvedScreenError(f'"{screen.name}" has no viewer: add one, or choose any object as its viewer')
    return viewer


def set_viewer(screen: Object, viewer: Object | None) -> None:
    if viewer is not None:
        require_object(viewer)
        if viewer == screen:
            raise CurvedScreenError("A screen can't be its own viewer")
        if not viewer.users_collection:
            raise CurvedScreenError(f'"{viewer.name}" is in no collection: link it to the scene first')
    _point(screen, VIEWER, viewer)


def screens_of(viewer: Object, scene: Scene) -> list[Object]:
    return [obj for obj in scene.objects if _target(obj, VIEWER) == viewer and is_screen(obj)]


def _screen_in_view(context: Context) -> Object | None:
    # An object that only a collection uses is no viewer, which spares the search.
    is_used = context.object and context.object.users > 1
    return next(iter(screens_of(context.object, context.scene)), None) if context.object and is_used else None


OWNERS.append(_screen_in_view)


def leave_out_of(screen: Object) -> Collection | None:
    collection = _target(screen, LEAVE_OUT)
    return collection if isinstance(collection, Collection) else None


def set_leave_out(screen: Object, collection: Collection | None) -> None:
    if collection is not None and (not isinstance(collection, Collection) or collection.is_embedded_data):
        raise CurvedScreenError(f"Leave Out must be a collection of the file, or None, not {collection!r}")
    _point(screen, LEAVE_OUT, collection)


def _target(screen: Object, name: str) -> object:
    if screen.override_library:
        for record in (record for scene in bpy.data.scenes for record in scene.get(name, {}).values()):
            if record.get("screen") == screen:
                return record.get("target")
    return screen.get(name)


def _point(screen: Object, name: str, target: ID | None) -> None:
    """Stores a pointer. An override loses a property that its library lacks, so the scene keeps that one too."""
    if require_editable(screen).override_library:
        for scene in (each for each in bpy.data.scenes if has(each, name) and not each.library):
            kept = [
                each.to_dict() for each in scene[name].values() if each.get("screen") not in (None, screen)
            ]
            scene[name] = {str(number): each for number, each in enumerate(kept)}
        scene = current().scene
        if not has(scene, name):
            scene[name] = {}
        scene[name][str(len(scene[name]))] = {"screen": screen, **({"target": target} if target else {})}
    screen.pop(name, None)
    if target is not None:
        screen[name] = target
        screen.property_overridable_library_set(f'["{name}"]', True)
    screen.update_tag()


def eye_of(viewer: Object) -> Array:
    return np.array(viewer.matrix_world.translation, dtype=float)


def left_out(screen: Object, scene: Scene) -> set[Object]:
    """Returns what belongs to the real place: the viewer, all of its screens, and what is attached to those."""
    viewer, collection = require_viewer(screen), leave_out_of(screen)
    screens = {screen, *screens_of(viewer, scene)}
    attached = {obj for obj in scene.objects if screen_of(attachment_of(obj)) in screens}
    baked = {each for obj in (*screens, *attached) for each in results_of(obj)}
    # A lamp that is the viewer still lights the scene.
    body = () if viewer.type in ("CAMERA", "LIGHT") else (viewer,)
    return {*screens, *attached, *baked, *body, *(collection.all_objects if collection else ())}


class Pose(NamedTuple):
    surface: Surface
    eye: Array

    @property
    def key(self) -> object:
        """A value that is equal for equal poses."""
        return self.surface.key, self.eye.tobytes()

    def with_resolution(self, resolution: tuple[int, int]) -> "Pose":
        surface = copy.copy(self.surface)
        surface.resolution = resolution
        return Pose(surface, self.eye)


def require_resolution(name: str, resolution: tuple[int, int]) -> None:
    width, height = resolution
    if not LEAST_SIDE <= min(resolution) <= max(resolution) <= MOST_SIDE or width * height > MOST_PIXELS:
        raise CurvedScreenError(
            f"Content has {LEAST_SIDE} to {MOST_SIDE:,} pixels a side and at most {MOST_PIXELS:,} in all, "
            f'but "{name}" has {width:,} × {height:,}'
        )


def checked_poses(screen: ScreenModel, source: Scene, frames: Iterable[int]) -> dict[int, Pose]:
    """Returns the pose in each frame, and refuses what can't be rendered."""
    obj, viewer, modifier = screen.object, require_viewer(screen.object), screen.inputs.modifier
    require_resolution(obj.name, screen.resolution)
    if obj not in source.objects.values():
        raise CurvedScreenError(f'"{obj.name}" is not in the scene "{source.name}": switch to its own scene')
    if not (modifier.show_viewport and modifier.show_render):
        raise CurvedScreenError(
            f'Turn the modifier "{modifier.name}" of "{obj.name}" on, for viewport and render'
        )
    poses: dict[int, Pose] = {}
    with temporary():
        probe = _probe(source, obj, viewer)
        for frame in frames:
            probe.frame_set(frame)
            depsgraph = sure(probe.view_layers[0].depsgraph)
            pose = Pose(shown_surface(obj.evaluated_get(depsgraph)), eye_of(viewer.evaluated_get(depsgraph)))
            previous = next(reversed(poses.values()), None)
            if not previous or previous.key != pose.key:
                when = "" if frame == source.frame_current else f" on frame {frame}"
                require_in_front(*pose, obj.name, when)
            poses[frame] = pose
    return poses


def _probe(source: Scene, screen: Object, viewer: Object) -> Scene:
    """Makes a scene of one object that depends on both, so that Blender evaluates them even when they are hidden."""
    probe = claim(bpy.data.scenes.new("Probe"))
    for name in ("fps", "fps_base", "frame_map_old", "frame_map_new"):
        setattr(probe.render, name, getattr(source.render, name))
    empty = claim(bpy.data.objects.new("Probe", None))
    empty.constraints.new("SHRINKWRAP").target = screen  # type: ignore[attr-defined]
    empty.constraints.new("COPY_LOCATION").target = viewer  # type: ignore[attr-defined]
    sure(probe.collection).objects.link(empty)
    return probe
